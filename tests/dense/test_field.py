import cv2
import numpy as np
import pytest
from scenes import photo
from scipy import ndimage

from motifind import geometry
from motifind.dense import jets
from motifind.dense.field import Field, Stack
from motifind.dense.proposing import propose

GREY = cv2.cvtColor(photo("astronaut", 96), cv2.COLOR_RGB2GRAY)


def described(grey):
    """Each described pixel's code and gradient, by its place."""
    into = jets.Jets(np.zeros((grey.size, jets.WIDTH), np.int8), np.zeros((grey.size, 4), np.float32))
    count = jets.describe(np.ascontiguousarray(grey, np.float32), 1, into)
    places = map(tuple, into.poses[:count, :2].astype(int).tolist())
    return dict(zip(places, zip(into.codes.astype(int), into.poses[:, 2:], strict=True), strict=False))


def test_a_jet_faces_along_the_gaussian_gradient():
    found = described(GREY)
    dy, dx = (ndimage.gaussian_filter(GREY * 1.0, jets.SIGMA, order, radius=jets.REACH) for order in ((1, 0), (0, 1)))
    inner = [(x, y) for x, y in found if min(x, y, 95 - x, 95 - y) >= jets.REACH]
    turns = [np.angle(complex(*found[x, y][1]) / complex(dx[y, x], dy[y, x])) for x, y in inner]
    assert len(inner) > 4000 and np.abs(turns).max() < 0.01


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (np.rot90, lambda x, y: (y, 95 - x)),
        (np.fliplr, lambda x, y: (95 - x, y)),
        (lambda grey: 0.6 * grey + 40, lambda x, y: (x, y)),
    ],
)
def test_turning_mirroring_and_contrast_leave_a_code_as_it_is(change, place):
    before, after = described(GREY), described(change(GREY))
    changes = [np.abs(code - after[place(*at)][0]).max() for at, (code, _) in before.items() if place(*at) in after]
    assert len(changes) > 0.95 * len(before) and np.mean(np.array(changes) <= 1) > 0.999


def test_a_flat_picture_has_no_jets_and_no_proposals():
    flat = np.full((60, 60), 90, np.uint8)
    assert not len(Stack.of([flat], 1, 1, 1).level) and not list(propose([flat])) and not list(propose([]))


def test_within_one_leaf_the_field_is_that_of_a_full_search():
    field = Field.of([GREY[30:60, 30:60]], [GREY[40:47, 40:50]])
    queries, known = (stack.jets.codes.astype(int) for stack in (field.queries, field.known))
    distances = ((queries[:, None] - known) ** 2).sum(2)
    assert 100 < len(known) < 360 and (distances[np.arange(len(queries)), field.nearest] == distances.min(1)).all()


@pytest.mark.parametrize(("degrees", "zoom", "hand"), [(0, 1, 1), (37, 1, 1), (200, 0.7, -1), (90, 1.6, 1)])
def test_the_strongest_proposal_is_the_map_between_two_pictures(degrees, zoom, hand):
    matrix = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), [0, 0, 1]]) @ np.diag([hand, 1, 1])
    matrix[:2, 2] = 80 - matrix[:2, :2] @ (48, 48)
    best = next(propose([GREY], [cv2.warpAffine(GREY, matrix[:2], (160, 160))]))
    assert (
        np.abs(
            geometry.transform_points(best.matrix, best.polygon) - geometry.transform_points(matrix, best.polygon)
        ).max()
        < 1.5
    )
