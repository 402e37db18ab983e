"""What the informative-patch filter removes, and what that does to matching (Gao et al., Table 1 and Fig. 3).

A search suite gives patch counts. A suite {"pairs": [[PATH, PATH, HOMOGRAPHY]]} also gives match precision.
"""

import functools
import json
from pathlib import Path

import cv2
import numpy as np
from paper_suite import UNFILTERED, parser

from motifind import geometry
from motifind.arrays import Array
from motifind.features.informative import informative
from motifind.features.mser import Mser
from motifind.features.primitives import Primitives
from motifind.media.sizes import primitive_budget
from motifind.options import PatchFilter

FILTERS = {"off": UNFILTERED} | {f"{low:.1f}": PatchFilter(entropy_low=low) for low in (0, 1, 1.5, 2, 2.5)}
SAMPLE = 200  # pictures, as in the paper
RATIO, TOLERANCE = 0.8, 3.0  # Lowe's test, and the pixels within which a match is right


@functools.cache
def survivors(path: Path) -> dict[str, Primitives]:
    """A picture's patches under each filter."""
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    found = Mser()(grey, primitive_budget(*grey.shape))
    return {name: found[informative(grey, found.xy, found.frames, kind)] for name, kind in FILTERS.items()}


def matched(first: Primitives, second: Primitives, homography: Array) -> tuple[int, int]:
    """The right matches, and all matches."""
    squares = 2 - 2 * first.descriptors @ second.descriptors.T
    nearest, following = np.partition(squares, 1)[:, :2].T
    errors = np.linalg.norm(geometry.transform_points(homography, first.xy) - second.xy[squares.argmin(1)], axis=1)
    clear = nearest < RATIO**2 * following
    return int((errors[clear] < TOLERANCE).sum()), int(clear.sum())


def main() -> None:
    given = parser(__doc__).parse_args()
    cv2.setNumThreads(1)
    for file in given.suites:
        suite = json.loads(file.read_text())
        pairs = [(given.pictures / a, given.pictures / b, np.array(h)) for a, b, h in suite.get("pairs", ())]
        paths = sorted({path for pair in pairs for path in pair[:2]} or (given.pictures / p for p in suite["images"]))
        sample = [paths[n] for n in np.random.default_rng(0).permutation(len(paths))[:SAMPLE]]
        counts = {name: sum(len(survivors(path)[name]) for path in sample) for name in FILTERS}
        for name, count in counts.items():
            line = f"{file.stem} entropy_low {name}: {count} patches, {1 - count / counts['off']:.1%} removed"
            if pairs:
                right, made = np.transpose([matched(survivors(a)[name], survivors(b)[name], h) for a, b, h in pairs])
                line += f"; {right.sum()} right matches, precision {(right / np.maximum(made, 1)).mean():.3f}"
            print(line)


if __name__ == "__main__":
    main()
