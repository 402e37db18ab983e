"""Two parts of pictures laid over each other: aligned to a fraction of a pixel, and with their tones matched.

Lucas and Kanade, "An iterative image registration technique with an application to stereo vision", 1981.
"""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from motifind import geometry
from motifind.arrays import Array, median
from motifind.features.panels import Window

POINTS = 3000  # pixels that a fit looks at, at most
STEPS = 6  # of Gauss and Newton, at most
SETTLED = 0.03  # pixels: a step that moves less ends them
RIGIDITY = 0.02  # the pull of a map towards a similarity: less follows stretched copies, and lets look-alikes bend
OUTLIER = 3.0  # times the median residual, at which a pixel counts half
SAME_TONE = 2.0  # grey levels: where a part varies less, its contrast is taken to be unchanged
SMOOTHING = 0.5  # pixels of blur that an unresampled picture is taken to have


def blurred(plane: Array, sigma: float) -> Array:
    """By a Gaussian that is cut at two and a half sigmas."""
    return cv2.GaussianBlur(plane, (2 * math.ceil(2.5 * sigma) + 1,) * 2, sigma)


def window_round(points: Array, margin: float, pixels: Array) -> Window:
    """The box round some points, within a picture. It holds at least one pixel."""
    size = np.array(pixels.shape[1::-1])
    low = np.clip(np.floor(points.min(0) - margin), 0, size - 1).astype(int)
    high = np.clip(np.ceil(points.max(0) + margin) + 1, low + 1, size).astype(int)
    return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])


def painted(polygon: Array, window: Window) -> Array:
    """The mask of the window's pixels that a polygon holds or touches."""
    corners = np.rint(np.clip(polygon - window[:2], -1e6, 1e6)).astype(np.int32)
    return cv2.fillPoly(np.zeros(window[:1:-1], np.uint8), [corners], 1)


@dataclass(frozen=True, eq=False)
class Overlay:
    """A window of one picture, and what a map puts over it from another. Both are float32 planes of Y, Cr and Cb."""

    window: Window
    matrix: Array
    """From the first picture to the second."""
    first: Array
    second: Array
    """In the tones of the first."""
    visible: Array
    """Where the second picture has pixels."""
    core: Array
    """The pixels that the map and the tones were fitted on, as indices into a flat plane."""
    retouch: float
    """By how many grey levels matching the tones changed the second, on average."""

    @classmethod
    def fitted(cls, first: Array, second: Array, matrix: Array, ring: Array, margin: float, blur: float) -> Self | None:
        """Refine an affine map over the inside of `ring`, on pixels with this `blur`. None if it slips away."""
        window = window_round(ring, margin, first)
        shift, zoom = geometry.scaling(1.0, np.array(window[:2])), geometry.magnification(matrix, geometry.ORIGIN)
        corners = geometry.transform_points(matrix @ shift, geometry.border(window[2:]))
        source = window_round(corners, 4 * zoom * blur, second)
        near, far = _planes(first, window), _planes(second, source)
        if zoom > 1.2:
            far = np.stack([blurred(plane, SMOOTHING * math.sqrt(zoom**2 - 1)) for plane in far])
        back = geometry.scaling(1.0, np.array(source[:2]))
        local = geometry.inverse(back) @ matrix @ shift
        core = cv2.erode(cv2.min(painted(ring, window), _visible(far, local, window)), np.ones((3, 3), np.uint8))
        places = np.flatnonzero(core)
        if len(places) < 16:
            return None
        places = places[:: len(places) // POINTS + 1]
        if (refined := _aligned(near[0], far[0], local, places, blur)) is None:
            return None
        over = np.stack([_warped(plane, refined, window[2:]) for plane in far])
        toned = _toned(near, over, places)
        retouch = float(np.abs((toned - over).reshape(3, -1)[:, places].mean(1)).sum())
        retouch += abs(float(toned[0].take(places).std() - over[0].take(places).std()))
        whole = back @ refined @ geometry.inverse(shift)
        return cls(window, whole, near, toned, _visible(far, refined, window), places, retouch)


def _planes(pixels: Array, window: Window) -> Array:
    x, y, width, height = window
    part = pixels[y : y + height, x : x + width].astype(np.float32)
    if part.ndim == 2:
        return np.stack([part, np.zeros_like(part), np.zeros_like(part)])
    return np.ascontiguousarray(cv2.cvtColor(part, cv2.COLOR_RGB2YCrCb).transpose(2, 0, 1))


def _warped(plane: Array, matrix: Array, size: tuple[int, ...]) -> Array:
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(plane, matrix[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _visible(planes: Array, matrix: Array, window: Window) -> Array:
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(np.ones(planes.shape[1:], np.uint8), matrix[:2], window[2:], flags=flags)


def _aligned(near: Array, far: Array, matrix: Array, places: Array, blur: float) -> Array | None:
    """Inverse compositional steps for an affine map, with a gain and an offset, and Cauchy's weights."""
    zoom = geometry.magnification(matrix, geometry.ORIGIN)
    smooth, other = blurred(near, blur), blurred(far, blur * zoom)
    points = np.stack(np.divmod(places, near.shape[1])[::-1], 1).astype(np.float32)
    middle, reach = points.mean(0), float(np.sqrt(points.var(0).sum()))
    (x, y), values = ((points - middle) / reach).T, smooth.take(places)
    dx, dy = (cv2.Sobel(smooth, -1, *way, ksize=1, scale=0.5).take(places) for way in ((1, 0), (0, 1)))
    motions = [dx, dy, dx * x + dy * y, dy * x - dx * y, dx * x - dy * y, dy * x + dx * y]
    values = values - values.mean()
    design, weights = np.stack([*motions, values, np.ones_like(x)]), np.ones_like(x)
    unit = geometry.scaling(reach, middle)
    for _ in range(STEPS):
        at = cv2.transform(points[None], matrix[:2])
        seen = cv2.remap(other, at, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)[0]
        seen -= seen.mean()
        error = seen * np.sqrt((weights @ values**2 + 1e-3) / (weights @ seen**2 + 1e-3)) - values
        weighted = design * weights
        normal, pull = (weighted @ design.T).astype(float), (weighted @ error).astype(float)
        misfit = float(weights @ error**2)
        normal[range(8), range(8)] += 1e-3 + misfit * np.array([0, 0, 0, 0, RIGIDITY, RIGIDITY, 0, 0])
        pull[4:6] += misfit * RIGIDITY * reach * _stretch(matrix)
        step = cv2.solve(normal, pull[:, None], flags=cv2.DECOMP_CHOLESKY)[1][:, 0]
        left = np.abs(error - step.astype(np.float32) @ design)
        weights = 1 / (1 + (left / np.float32(OUTLIER * median(left) + 0.05)) ** 2)
        u, v, grow, turn, squeeze, shear = step[:6] / reach
        change = np.array([[1 + grow + squeeze, shear - turn, u], [shear + turn, 1 + grow - squeeze, v], [0, 0, 1]])
        matrix = matrix @ unit @ geometry.inverse(unit @ change)
        if np.abs(step[:6]).max() < SETTLED * blur:
            break
    held = 0.7 < geometry.magnification(matrix, geometry.ORIGIN) / zoom < 1.4
    return matrix if held and geometry.plausible(matrix, points[:1], 2.0) else None


def _stretch(matrix: Array) -> Array:
    """How far a map is from a similarity: its squeeze along the axes, and along the diagonals."""
    (xx, xy), (_, yy) = matrix[:2, :2].T @ matrix[:2, :2]
    return np.asarray(np.array([xx - yy, 2 * xy]) / (2 * (xx + yy) + 1e-12))


def _toned(near: Array, over: Array, places: Array) -> Array:
    """`over` under the tone curve, the sharpening or blur, and the change of colour that make it most like `near`."""
    centred = over - over.reshape(3, -1)[:, places].mean(1)[:, None, None]
    light, spread = centred[0], float(centred[0].take(places).std()) + SAME_TONE
    bend = np.minimum(light * light, 9 * spread**2) / (4 * spread)
    terms = [[light, bend, light - blurred(light, 1.0)], [centred[1], light / 4], [centred[2], light / 4]]
    toned, weights = over.copy(), np.ones(len(places), np.float32)
    for plane, wanted, parts in zip(toned, near, terms, strict=True):
        design = np.stack([*(part.take(places) for part in parts), np.ones_like(weights)])
        error = wanted.take(places) - plane.take(places)
        for _ in range(3 if len(parts) == 3 else 1):
            weighted = design * weights
            ridge = np.diag([weights @ (SAME_TONE**2 + (error - error.mean()) ** 2) / 10] * len(parts) + [0])
            factors = np.linalg.solve(weighted @ design.T + ridge, weighted @ error).astype(np.float32)
            left = np.abs(error - factors @ design)
            weights = 1 / (1 + (left / np.float32(OUTLIER * median(left) + 0.5)) ** 2) if len(parts) == 3 else weights
        plane += sum(factor * part for factor, part in zip(factors, [*parts, 1], strict=True))
    return toned
