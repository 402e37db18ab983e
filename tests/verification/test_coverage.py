"""Where the agreement lies in a region."""

import numpy as np
import pytest

from motifind.verification.coverage import CHANCE, FOOTPRINT, FULL_CELL, GRID, MIDDLE, Coverage, coverage


def test_coverage_tells_a_copy_from_a_frame_and_a_sliver():
    x, y = (np.indices((40, 40)).reshape(2, -1) - 19.5) / 20
    agreeing = np.array([x < 2, np.maximum(x * x, y * y) > 0.56, x > 0.8], np.float32)
    found = coverage(np.array([x, y, 0 * x], np.float32), np.ones(len(x), np.float32), agreeing, agreeing < 2)
    copy, frame, sliver = (Coverage(*own) for own in np.transpose(found))
    assert (copy.agreeing, copy.cells, copy.offset, copy.rim) == pytest.approx((1600, GRID**2, 0, 2 / 3), abs=1e-3)
    assert copy.middle == pytest.approx(copy.expected)
    assert frame.offset < 0.01 and frame.middle < 0.05 * frame.expected and frame.rim > 0.85
    assert sliver.offset > 1 and sliver.cells < 0.2 * sliver.even_cells


@pytest.mark.parametrize("count", [1, 300])
def test_the_measurements_are_those_of_plain_sums(count):
    rng = np.random.default_rng(0)
    places, weights = rng.uniform((-1.1, -1.1, 0), (1.1, 1.1, 0.1), (count, 3)).T.copy(), rng.uniform(0.1, 1, count)
    likeness, shown = rng.uniform(0.1, 1, (3, count)) ** 2, rng.random((3, count)) < 0.8
    shown[:, 0], likeness[:, 0] = True, 0.9
    found = coverage(np.float32(places), np.float32(weights), np.float32(likeness), shown)
    xy, size = places[:2], places[2]
    cells, radii = (1, GRID) @ ((xy + 1) / 2 * GRID).astype(int).clip(0, GRID - 1), np.square(xy).sum(0)
    agreement = np.interp(likeness**2, (CHANCE**2, 1), (0, 1))
    for hit, (agrees, could) in enumerate(zip(weights * agreement, weights * shown, strict=True)):
        share, centre = agrees.sum() / could.sum(), np.average(xy, 1, could)
        variance = np.average(radii, 0, could) - centre @ centre + 1 / could.sum()
        nearness = (1 - (radii + (FOOTPRINT * size) ** 2) / MIDDLE**2 / np.average(radii, 0, agrees)).clip(0) ** 3
        plain = Coverage(
            agreeing=agrees.sum(),
            possible=could.sum(),
            cells=(np.bincount(cells, agrees) / FULL_CELL).clip(0, 1).sum(),
            even_cells=(1 - np.exp(-np.bincount(cells, could) * share / FULL_CELL)).sum(),
            offset=np.linalg.norm(np.average(xy, 1, agrees) - centre) / np.sqrt(variance),
            middle=agrees @ nearness,
            expected=share * could @ nearness,
            rim=np.average(np.abs(xy).max(0), 0, agrees),
        )
        assert np.transpose(found)[hit] == pytest.approx(list(plain), rel=5e-3, abs=5e-3)


def test_a_region_without_primitives_has_finite_measurements():
    nothing = np.zeros((1, 0), np.float32)
    assert np.isfinite(coverage(np.zeros((3, 0), np.float32), nothing[0], nothing, nothing > 0)).all()
