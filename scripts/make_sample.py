"""Compose the bundled sample from public-domain and CC0 photographs that scikit-image ships."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage import data

SAMPLE = Path(__file__).parents[1] / "src" / "motifind" / "sample"
SIZE = 640, 480
CREDITS = """\
# Sample credits

`scripts/make_sample.py` and `scripts/make_inspection_sample.py` compose these pictures from
photographs that scikit-image ships.

| Photograph | By | Terms |
|---|---|---|
| Eileen Collins | NASA | Public domain |
| Hubble eXtreme Deep Field | NASA | Public domain |
| Falcon 9 with DSCOVR | SpaceX | Public domain |
| Chelsea the cat | Stefan van der Walt | CC0 |
| Coffee cup | Rachel Michetti | CC0 |
| Cameraman | Lav Varshney | CC0 |
| Brick, grass and gravel | CC0Textures | CC0 |
"""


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


def main() -> None:
    rng = np.random.default_rng(3)
    pilot, cat = printed(data.astronaut()), printed(data.chelsea())
    camera = printed(tinted(data.camera(), (1.0, 0.93, 0.8)))
    scenes = {
        "cafe": (data.coffee(), [(pilot, (110, 350, 150, 14)), (camera, (540, 120, 130, -20))]),
        "launch": (data.rocket(), [(cat, (480, 150, 200, -12)), (pilot, (150, 130, 110, 35))]),
        "lawn": (tinted(data.grass(), (0.6, 0.95, 0.4)), [(cat, (170, 330, 210, 160)), (camera, (450, 180, 180, 8))]),
        "path": (tinted(data.gravel(), (1, 0.95, 0.85)), [(pilot[:, ::-1], (420, 280, 190, -25))]),
        "sky": (data.hubble_deep_field(), [(cat, (160, 120, 150, 20)), (cat, (450, 330, 230, -8))]),
        "wall": (tinted(data.brick(), (1.3, 0.85, 0.7)), [(camera, (180, 200, 160, 85)), (pilot, (470, 300, 130, 0))]),
    }
    for name, (ground, prints) in scenes.items():
        scene = cv2.resize(ground, SIZE, interpolation=cv2.INTER_AREA).astype(float)
        for layer, place in prints:
            paste(scene, layer, place, rng)
        save(f"scenes/{name}.jpg", scene)
    (SAMPLE / "CREDITS.md").write_text(CREDITS)


if __name__ == "__main__":
    main()
