"""Compose the bundled sample from public-domain and CC0 photographs that scikit-image ships."""

import itertools
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage import data

SAMPLE = Path(__file__).parents[1] / "src" / "motifind" / "sample"
SIZE = 640, 480


def tinted(grey: np.ndarray, colour: tuple[float, float, float]) -> np.ndarray:
    return (grey[..., None] * np.array(colour)).clip(0, 255).astype(np.uint8)


def printed(photo: np.ndarray) -> np.ndarray:
    """A photograph as a print with a white margin."""
    small = cv2.resize(photo, (260, 260 * photo.shape[0] // photo.shape[1]), interpolation=cv2.INTER_AREA)
    return np.pad(small, ((9, 9), (9, 9), (0, 0)), constant_values=245)


def paste(scene: np.ndarray, layer: np.ndarray, place: tuple[int, int, int, int], rng: np.random.Generator) -> None:
    """Lay a print at (x, y, width, degrees), a little tilted and under its own light."""
    x, y, width, degrees = place
    size = width, width * layer.shape[0] // layer.shape[1]
    small = cv2.resize(layer, size, interpolation=cv2.INTER_AREA) * rng.uniform(0.8, 1)
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    quad = (corners - np.divide(size, 2) + rng.normal(0, 0.03 * width, (4, 2))) @ turn.T + (x, y)
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), quad.astype(np.float32))
    warped = cv2.warpPerspective(np.dstack([small, np.ones(size[::-1])]), matrix, scene.shape[1::-1])
    scene[:] = scene * (1 - warped[..., 3:]) + warped[..., :3]


def save(name: str, picture: np.ndarray) -> None:
    (SAMPLE / name).parent.mkdir(exist_ok=True)
    Image.fromarray(picture.astype(np.uint8)).save(SAMPLE / name, quality=80, optimize=True)


def scenes(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Three prints on six grounds."""
    pilot, cat = printed(data.astronaut()), printed(data.chelsea())
    camera = printed(tinted(data.camera(), (1.0, 0.93, 0.8)))
    layouts = {
        "cafe": (data.coffee(), [(pilot, (110, 350, 150, 14)), (camera, (540, 120, 130, -20))]),
        "launch": (data.rocket(), [(cat, (480, 150, 200, -12)), (pilot, (150, 130, 110, 35))]),
        "lawn": (tinted(data.grass(), (0.6, 0.95, 0.4)), [(cat, (170, 330, 210, 160)), (camera, (450, 180, 180, 8))]),
        "path": (tinted(data.gravel(), (1, 0.95, 0.85)), [(pilot[:, ::-1], (420, 280, 190, -25))]),
        "sky": (data.hubble_deep_field(), [(cat, (160, 120, 150, 20)), (cat, (450, 330, 230, -8))]),
        "wall": (tinted(data.brick(), (1.3, 0.85, 0.7)), [(camera, (180, 200, 160, 85)), (pilot, (470, 300, 130, 0))]),
    }
    composed = {}
    for name, (ground, prints) in layouts.items():
        composed[name] = cv2.resize(ground, SIZE, interpolation=cv2.INTER_AREA).astype(float)
        for layer, place in prints:
            paste(composed[name], layer, place, rng)
    return composed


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
    for name, scene in scenes(np.random.default_rng(3)).items():
        save(f"scenes/{name}.jpg", scene)
    save("inspection/gravel.jpg", stained_gravel())
    save("inspection/tray.jpg", tray_of_prints(np.random.default_rng(1)))


if __name__ == "__main__":
    main()
