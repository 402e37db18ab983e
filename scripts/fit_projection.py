"""Fit the projection that turns RootSIFT into motifind's 64-d descriptor, and write it into the package.

It trains on public-domain and CC0 photographs that scikit-image ships, against randomly warped copies of them.
The axes whiten the differences between matching patches and then keep the greatest variance (Mikolajczyk and
Matas, "Improving descriptors for fast tree matching by optimal linear projection", 2007). Axes that a mirror keeps
and axes that it negates are fitted apart, so that mirroring a descriptor stays a change of sign. A random rotation of
each half then evens out the variance, which lets every dimension be stored in four bits.

A new projection makes stored descriptors incomparable: change `Sift.name` with it.
"""

from pathlib import Path

import cv2
import numpy as np
from scipy.linalg import eigh, orth
from scipy.spatial import KDTree
from skimage import data

from motifind.features import sift
from motifind.features.description import mirror_order

PHOTOS = ["astronaut", "camera", "chelsea", "coffee", "rocket", "brick", "grass", "gravel", "text", "coins"]
COPIES = 40
RIDGE = 0.05  # of the mean variance: guards against axes that only these photographs leave quiet


def distorted(grey: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Another view of a picture, and the affine map to it."""
    centre = np.array(grey.shape[::-1]) / 2
    first, second = (cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2] for _ in range(2))
    linear = first @ np.diag([1, rng.uniform(0.55, 1)]) @ second * rng.uniform(0.5, 1.2)
    matrix = np.c_[linear, centre - linear @ centre]
    view = cv2.warpAffine(cv2.GaussianBlur(grey, (0, 0), 0.6), matrix, grey.shape[::-1], flags=cv2.INTER_CUBIC)
    view = 255 * (cv2.GaussianBlur(view, (0, 0), rng.uniform(0.2, 1)) / 255) ** rng.uniform(0.7, 1.4)
    noisy = np.clip(view + rng.normal(0, rng.uniform(0, 4), view.shape), 0, 255).astype(np.uint8)
    return cv2.imdecode(cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 0), matrix


def matching_pairs(grey: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(2, n, 128) descriptors of points that agree in place, size and direction across one random warp."""
    view, matrix = distorted(grey, rng)
    a, b = (sift.Sift(plain=True)(picture, 1500) for picture in (grey, view))
    moved = type(a)(a.xy @ matrix[:, :2].T + matrix[:, 2], a.descriptors, matrix[:, :2] @ a.frames)
    distance, nearest = KDTree(b.xy).query(moved.xy, 3)
    same = distance < np.maximum(0.7 * moved.sizes, 1)[:, None]
    same &= np.abs(np.log(b.sizes[nearest] / moved.sizes[:, None])) < 0.3
    same &= np.cos(b.angles[nearest] - moved.angles[:, None]) > np.cos(0.45)
    return np.stack([sift.root_sift(d) for d in (a.descriptors[same.nonzero()[0]], b.descriptors[nearest[same]])])


def main() -> None:
    rng = np.random.default_rng(0)
    photos = [getattr(data, name)() for name in PHOTOS]
    greys = [cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) if photo.ndim == 3 else photo for photo in photos]
    first, second = np.concatenate([matching_pairs(grey, rng)[:, :300] for grey in greys for _ in range(COPIES)], 1)
    mirror, half, axes = np.eye(128)[mirror_order()], sift.DIMENSIONS // 2, []
    for sign in (1, -1):
        basis = orth(np.eye(128) + sign * mirror)
        noise = np.cov(((first - second) @ basis).T)
        noise += RIDGE * np.diag(noise).mean() * np.eye(len(noise))
        best = eigh(np.cov((first @ basis).T), noise)[1][:, -half:]
        axes.append(basis @ best @ np.linalg.qr(rng.normal(size=(half, half)))[0])
    projection, mean = np.hstack(axes), first.mean(0)
    offset = -(mean + mean @ mirror) / 2 @ projection
    np.save(Path(sift.__file__).with_name("projection.npy"), np.vstack([projection, offset]).astype(np.float32))
    print(f"Fitted to {len(first)} pairs of patches.")


if __name__ == "__main__":
    main()
