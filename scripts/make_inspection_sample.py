"""Compose the bundled pictures for `irregular` from CC0 photographs that scikit-image ships."""

import itertools

import cv2
import numpy as np
from make_sample import paste, printed, save, tinted
from skimage import data


def stained_gravel() -> np.ndarray:
    """Gravel in uneven light, with a spot of rust."""
    ground = tinted(data.gravel()[:384], (1, 0.97, 0.9)) * np.linspace(1.1, 0.7, 512)[:, None]
    stain = np.zeros(ground.shape[:2])
    cv2.ellipse(stain, (350, 140), (26, 17), 30, 0, 360, 1, cv2.FILLED)
    opacity = cv2.GaussianBlur(stain, (0, 0), 5)[..., None]
    return (ground * (1 - opacity * (0, 0.22, 0.38))).clip(0, 255)


def tray_of_prints(rng: np.random.Generator) -> np.ndarray:
    """Eleven prints of the cat, and one of the coffee cup."""
    tray = np.full((420, 640, 3), (70.0, 88.0, 104.0))
    cat, cup = printed(data.chelsea()), printed(data.coffee())
    for row, column in itertools.product(range(3), range(4)):
        place = 88 + 155 * column, 78 + 132 * row, 124, int(rng.integers(-12, 13))
        paste(tray, cup if (row, column) == (1, 2) else cat, place, rng)
    return tray


def main() -> None:
    save("inspection/gravel.jpg", stained_gravel())
    save("inspection/tray.jpg", tray_of_prints(np.random.default_rng(1)))


if __name__ == "__main__":
    main()
