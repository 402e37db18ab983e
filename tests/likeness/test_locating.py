"""Votes and outlines, on tokens whose vectors are planted."""

import numpy as np
from scenes import iou

from motifind import geometry
from motifind.features.fusion import unit
from motifind.likeness.extent import snapped
from motifind.likeness.field import Field
from motifind.likeness.gist import Gists, gist
from motifind.likeness.pairing import shared_objects
from motifind.likeness.spots import spots_like

PARTS = np.eye(64, dtype=np.float32)[:4]
XY = (np.indices((18, 24)).reshape(2, -1).T[:, ::-1] * 20 + 9.5).astype(np.float32)


def field(seed, *boxes, parts=PARTS, strays=0):
    """Ground of its own, and in each box the `parts` in a random order. Some parts are also strewn about."""
    rng = np.random.default_rng(seed)
    vectors = np.tile(np.eye(64)[10 + seed], (len(XY), 1))
    for box in boxes:
        held = geometry.inside(geometry.rectangle(*box), XY)
        vectors[held] = rng.choice(parts, held.sum())
    vectors[rng.choice(len(XY), strays)] = rng.choice(parts, strays)
    return Field(XY, unit(vectors + rng.normal(0, 0.02, vectors.shape)).astype(np.float32), (480, 360), 0.7)


def found(spots, *boxes):
    return len(spots) == len(boxes) and all(
        any(iou(spot.polygon, geometry.rectangle(*box)) > 0.7 for spot in spots) for box in boxes
    )


def test_votes_find_a_bag_of_parts_in_any_order_and_size_and_ignore_strays():
    boxes = (40, 40, 140, 140), (260, 160, 420, 320)
    own = field(0, *boxes, strays=6)
    assert found(spots_like(own, [PARTS], own.figure), *boxes)
    assert found(spots_like(own, [PARTS], own.figure, [geometry.rectangle(*boxes[0])]), boxes[1])


def test_one_part_is_not_the_thing():
    own = field(0, (40, 40, 140, 140), parts=PARTS[:1])
    assert spots_like(own, [PARTS], own.figure) == []


def test_two_pictures_share_an_object_but_not_their_ground_or_a_plain_patch():
    here, there = (60, 60, 200, 180), (240, 140, 400, 300)
    [pair] = shared_objects(field(0, here), field(0, there), ([], []))
    assert found(pair, here, there)
    assert not list(shared_objects(field(0, here, parts=PARTS[:1]), field(1, there, parts=PARTS[:1]), ([], [])))


def test_gists_pair_the_pictures_that_share_something():
    box = 60, 60, 160, 160
    fields = [field(0, box), field(1), field(2, box, parts=np.eye(64)[4:8]), field(3, box), field(4, box)]
    gists = Gists([gist(own) for own in fields], [0, 1, 2, 3, 3])
    assert {(0, 3), (0, 4)} == set(gists.pairs(0.7))
    assert set(gists.like(PARTS)[:3]) == {0, 3, 4}


def test_pixels_move_a_rough_outline_to_the_edge():
    pixels = np.random.default_rng(0).integers(90, 130, (200, 200, 3), np.uint8)
    pixels[50:150, 60:140] = 220, 40, 40
    rough = geometry.rectangle(45, 58, 133, 165)
    assert iou(snapped(pixels, rough, 20), geometry.rectangle(60, 50, 139, 149)) > 0.93
