"""Things that recur without being copies: no two have the same shape, so no geometry takes one to another."""

import cv2
import numpy as np
from scenes import paste, photo

SIDE = 200


def backdrop(seed, size=(480, 360)):
    """Calm, mottled ground in a muted colour of its own."""
    rng = np.random.default_rng(seed)
    mottling = sum(
        cv2.resize(rng.normal(0, 9, (3 * n, 4 * n)), size, interpolation=cv2.INTER_CUBIC) for n in (1, 5, 25)
    )
    return (rng.uniform(110, 190, 3) + mottling[..., None]).clip(0, 255).astype(np.uint8)


def blob(seed, colours=((220, 40, 40), (30, 70, 210))):
    """An RGBA pebble in two flat colours."""
    rng = np.random.default_rng(seed)
    y, x = np.indices((SIDE, SIDE)) - SIDE / 2
    turn = np.arctan2(y, x)
    radius = 70 * (1 + 0.15 * np.sin(2 * turn + rng.uniform(0, 7)) + 0.08 * np.sin(3 * turn + rng.uniform(0, 7)))
    paint = np.where((x > 0)[..., None], *colours) * rng.uniform(0.88, 1.05)
    return np.dstack([paint, 255 * (np.hypot(x, y) < radius)]).astype(np.uint8)


def bicycle(seed):
    """An RGBA sketch, drawn anew with other proportions, ink and pen."""
    rng = np.random.default_rng(seed)
    layer, ink, pen = np.zeros((SIDE, SIDE, 4), np.uint8), (*rng.uniform(0, 70, 3), 255), int(rng.integers(3, 7))
    joints = rng.normal([(42, 130), (158, 130), (95, 132), (75, 70), (138, 72), (132, 48), (114, 44), (70, 56)], 3.5)
    rear, front, crank, seat, head, bar, grip, saddle = joints
    strokes = [(rear, crank, seat, rear), (seat, head, crank), (front, head, bar, grip), (seat, saddle)]
    strokes.append(np.add(saddle, [(-13, 0), (13, -1)]))
    for hub in rear, front:
        turns, radius = np.linspace(0, 2 * np.pi, 25), rng.uniform(31, 37)
        strokes.append(rim := hub + np.c_[np.cos(turns), np.sin(turns)] * radius + rng.normal(0, 0.7, (25, 2)))
        cv2.polylines(layer, [np.int32([hub, end]) for end in rim[:: rng.integers(2, 5)]], False, ink, 1)
    return cv2.polylines(layer, [np.int32(stroke) for stroke in strokes], False, ink, pen)


def cat(seed, bends=(9, 2.5)):
    """A photograph of a cat as RGBA, bent by so many pixels, widely and finely, and repainted in flat patches."""
    rng = np.random.default_rng(seed)
    pixels = cv2.resize(photo("chelsea", 451)[:, 90:390], (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    y, x = np.indices((SIDE, SIDE), np.float32)
    bend = sum(
        cv2.resize(rng.normal(0, far, (n, n, 2)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
        for n, far in zip((4, 16), bends, strict=True)
    )
    painted = cv2.medianBlur(
        cv2.remap(pixels, np.float32(np.dstack([x, y]) + bend), None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT), 5
    )
    painted = (painted * rng.uniform(0.8, 1.2, 3)).clip(0, 255)
    return np.dstack([painted, 255 * (np.hypot(x - SIDE / 2, y - SIDE / 2) < SIDE / 2)]).astype(np.uint8)


def placed(canvas, layer, centre, degrees=0, zoom=1):
    """Draw an RGBA layer into `canvas`, and return the hull of what it covers."""
    paste(canvas, layer, centre, degrees, zoom)
    paste(mask := np.zeros_like(canvas), np.dstack([layer[..., 3]] * 4), centre, degrees, zoom)
    return cv2.convexHull(cv2.findNonZero(mask[..., 0])).reshape(-1, 2)
