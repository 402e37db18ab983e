"""Hard cases for the verifier's fit that labelled suites seldom hold, composed from shapes and letters.

Each set maps a name to {"pixels": an RGB picture, "marks": [{"label", "polygon"}]}.
"""

import functools
from collections.abc import Callable

import cv2
import numpy as np

Random = np.random.Generator
FONTS = cv2.FONT_HERSHEY_SIMPLEX, cv2.FONT_HERSHEY_DUPLEX, cv2.FONT_HERSHEY_COMPLEX


def composed_suites() -> dict[str, Callable[[], dict]]:
    """By name, what makes each suite."""
    makers = {"seals": seals, "frames": frames, "covers": covers, "unstamped": unstamped, "passages": passages}
    makers |= {"icons": icons}
    return {f"hard-{name}": functools.partial(_suite, make) for name, make in makers.items()}


def _suite(make: Callable[[Random], list[dict]]) -> dict:
    sets = [dict(enumerate(make(np.random.default_rng(seed)))) for seed in range(100, 106)]
    return {"sets": sets, "complete": False, "most": 1500}


def seals(rng: Random) -> list[dict]:
    """Stamps that share a frame, and a word or a ring of letters."""
    common, font = np.zeros((220, 220), np.uint8), FONTS[rng.integers(3)]
    cv2.circle(common, (110, 110), 106, 255, 3, cv2.LINE_AA)
    if rng.random() < 0.5:
        for n, letter in enumerate(word(rng, 24).upper()):
            glyph = cv2.putText(0 * common, letter, (102, 32), font, 0.8, 255, 1, cv2.LINE_AA)
            common |= cv2.warpAffine(glyph, cv2.getRotationMatrix2D((110, 110), -15 * n, 1), (220, 220))
    else:
        cv2.putText(common, word(rng, 7).upper(), (42, 66), font, 0.9, 255, 2, cv2.LINE_AA)
    found = []
    for design in range(4):
        alpha = cv2.putText(common.copy(), word(rng, 4), (72, 160), font, 0.9, 255, 2, cv2.LINE_AA)
        cv2.fillPoly(alpha, [rng.uniform((62, 74), (158, 134), (11, 2)).astype(np.int32)], 255, cv2.LINE_AA)
        for _ in range(3):
            paper = np.full((320, 360, 3), rng.uniform(215, 250), np.uint8)
            found.append(placed(rng, paper, np.full((220, 220, 3), 40), f"seal {design}", 0.85 * alpha))
    return found


def frames(rng: Random) -> list[dict]:
    """Different pictures in one thin, detailed frame."""
    frame, width, found = shapes(rng, 260, 260), int(rng.integers(8, 18)), []
    for design in range(4):
        frame[width:-width, width:-width] = shapes(rng, 260 - 2 * width, 260 - 2 * width)
        found += [placed(rng, shapes(rng), frame, f"framed {design}") for _ in range(3)]
    return found


def covers(rng: Random) -> list[dict]:
    """A print that is partly hidden, in its middle or on one side; and pictures that show a mere sliver of it."""
    whole = shapes(rng, 240, 240)
    found = [placed(rng, shapes(rng), whole, "print") for _ in range(4)]
    for n in range(8):
        shown, side = whole.copy(), int(240 * rng.uniform(0.45, 0.72))
        part = np.s_[120 - side // 2 : 120 + side // 2, 120 - side // 2 : 120 + side // 2] if n % 2 else np.s_[:side]
        shown[part] = shapes(rng, 240, 240)[part] if n % 3 else 200
        found.append(placed(rng, shapes(rng), shown, "print"))
    slivers = (np.rot90(whole, n)[: rng.integers(14, 32)] for n in range(4))
    return found + [placed(rng, shapes(rng), sliver, None) | {"marks": []} for sliver in slivers]


def unstamped(rng: Random) -> list[dict]:
    """Pictures with a mark of thin strokes, beside the same pictures without it."""
    alpha = cv2.putText(np.zeros((130, 240), np.uint8), word(rng, 6), (12, 110), FONTS[2], 1.7, 255, 3, cv2.LINE_AA)
    cv2.polylines(alpha, [rng.uniform((10, 5), (230, 70), (9, 2)).astype(np.int32)], True, 255, 4, cv2.LINE_AA)
    grounds, ink = [shapes(rng) for _ in range(9)], np.full((130, 240, 3), 255)
    cards = [placed(rng, np.full((360, 480, 3), 70 + 10 * n, np.uint8), ink, "mark", alpha) for n in range(3)]
    stamped = [placed(rng, ground, ink, "mark", alpha) | {"queried": False} for ground in grounds]
    return cards + stamped + [{"pixels": ground, "marks": []} for ground in grounds]


def passages(rng: Random) -> list[dict]:
    """Pages in one font and one small vocabulary, each scanned twice."""
    words, font, found = [word(rng, rng.integers(2, 9)) for _ in range(150)], FONTS[rng.integers(3)], []
    for n in range(5):
        page = np.full((900, 700, 3), 250, np.uint8)
        for y in range(40, 880, 26):
            cv2.putText(page, " ".join(rng.choice(words, 12)), (20, y), font, 0.6, (20, 20, 20), 1, cv2.LINE_AA)
        boxes = [(30, 30, 670, 430), (40, 460, 440, 620), (300, 660, 660, 860)]
        for matrix in (cv2.getRotationMatrix2D((350, 450), rng.normal(0, 1), rng.uniform(0.9, 1)) for _ in range(2)):
            corners = (
                np.array([[a, b], [c, b], [c, d], [a, d]]) @ matrix[:, :2].T + matrix[:, 2] for a, b, c, d in boxes
            )
            marks = [{"label": f"passage {n}.{k}", "polygon": own} for k, own in enumerate(corners)]
            found.append({"pixels": cv2.warpAffine(page, matrix, (700, 900), borderValue=(250,) * 3), "marks": marks})
    return found


def icons(rng: Random) -> list[dict]:
    """Small, flat drawings in round or square badges, several to a screen."""
    badges, found = [], []
    for _ in range(5):
        badge, colour = np.full((128, 128, 3), 250, np.uint8), rng.uniform(20, 200, 3).tolist()
        cv2.circle(badge, (64, 64), 62 if rng.random() < 0.5 else 75, colour, -1, cv2.LINE_AA)
        cv2.fillPoly(badge, [rng.uniform(24, 104, (7, 2)).astype(np.int32)], (255, 255, 255), cv2.LINE_AA)
        badges.append(cv2.resize(badge, (side := int(rng.integers(24, 72)), side), interpolation=cv2.INTER_AREA))
    for _ in range(8):
        screen, marks = np.full((300, 480, 3), 250, np.uint8), []
        for slot, n in enumerate(rng.permutation(5)[:3]):
            x, y, side = 20 + 150 * slot + rng.integers(60), rng.integers(20, 200), len(badges[n])
            screen[y : y + side, x : x + side] = badges[n]
            marks.append({"label": f"icon {n}", "polygon": np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * side + (x, y)})
        cv2.putText(screen, f"{word(rng, 7)} {word(rng, 9)}", (20, 290), FONTS[0], 0.6, (30, 30, 30), 1, cv2.LINE_AA)
        found.append({"pixels": screen, "marks": marks})
    return found


def word(rng: Random, length: int) -> str:
    return "".join(rng.choice(list("eeettaaooiinnsshrdlcumwfgypbvk"), length))


def shapes(rng: Random, width: int = 480, height: int = 360) -> np.ndarray:
    """Overlapping shapes of all sizes."""
    canvas = np.full((height, width, 3), 128, np.uint8)
    for radius in np.sort(4 / rng.uniform(0.05, 1, width * height // 300))[::-1]:
        corners = (rng.uniform(0, (width, height)) + rng.normal(0, radius, (4, 2))).astype(np.int32)
        cv2.fillPoly(
            canvas, [cv2.convexHull(corners)], (rng.uniform(30, 220) + rng.normal(0, 30, 3)).tolist(), cv2.LINE_AA
        )
    return cv2.GaussianBlur(canvas, (0, 0), 0.7)


def placed(
    rng: Random, ground: np.ndarray, layer: np.ndarray, label: str | None, alpha: np.ndarray | None = None
) -> dict:
    """A picture with a layer near its middle, a little turned and reduced."""
    (height, width), size = layer.shape[:2], ground.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-20, 20), rng.uniform(0.75, 1))
    matrix[:, 2] += np.subtract(size, (width, height)) / 2 + rng.uniform(-15, 15, 2)
    cover = cv2.warpAffine(np.float32(np.ones((height, width)) if alpha is None else alpha / 255), matrix, size)[
        ..., None
    ]
    drawn = cv2.warpAffine(np.float32(layer), matrix, size, borderMode=cv2.BORDER_REPLICATE)
    pixels = ground + cover * (drawn - ground) + rng.normal(0, 2, ground.shape)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) @ matrix[:, :2].T + matrix[:, 2]
    return {"pixels": pixels.clip(0, 255).astype(np.uint8), "marks": [{"label": label, "polygon": corners}]}
