"""Choosing extractors, and what becomes of a user's own."""

import numpy as np
import pytest
from scenes import clutter

import motifind
from motifind.features.fusion import Blend, Pool, spun, unit
from motifind.features.selection import DEFAULT, Features
from motifind.features.sift import Sift
from motifind.features.superpixels import Superpixels
from motifind.features.tokens import Tokens

XY, DESCRIPTORS, FRAMES = np.full((3, 2), 5.0), np.eye(3), np.tile(np.eye(2), (3, 1, 1))


class Fixed:
    name = "fixed/1"

    def __init__(self, found, **facts):
        self.found = found
        vars(self).update(facts)

    def __call__(self, pixels, budget):
        return self.found


def test_the_order_and_spelling_of_names_change_nothing():
    assert Features.of(" Color ,sift,colour") == Features.of(["sift", "colour"]) != DEFAULT == Features.of("sift")
    assert Features.of("dino,mser").spelling == ["mser", "dino"]
    assert DEFAULT.posed() == Sift()
    assert DEFAULT.unposed is None


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ("surf", "among sift, mser, colour, dino"),
        ("sift,", "among"),
        ("sift=x", "among"),
        ([], "at least one"),
        (3, "an object to call"),
        (Fixed, "an object to call"),
        (lambda pixels, budget: None, "needs a `name`"),
        (Fixed(None, name="sift/1"), "of its own"),
        (Fixed(None, radius=2), "between 0 and"),
    ],
)
def test_a_wrong_choice_is_named(wanted, cause):
    with pytest.raises(motifind.UsageError, match=cause):
        Features.of(wanted)


@pytest.mark.parametrize(
    ("found", "cause"),
    [
        ((XY, DESCRIPTORS), "motifind.Primitives"),
        (motifind.Primitives(XY, DESCRIPTORS), "frames, or else have a `radius`"),
        (motifind.Primitives(XY[:, 0], DESCRIPTORS, FRAMES), "xy of shape"),
        (motifind.Primitives(XY, DESCRIPTORS[:2], FRAMES), "descriptors of shape"),
        (motifind.Primitives(XY, DESCRIPTORS * np.nan, FRAMES), "finite descriptors"),
        (motifind.Primitives(XY * 1000, DESCRIPTORS, FRAMES), "within the picture"),
        (motifind.Primitives(XY, DESCRIPTORS, FRAMES[:, 0]), "frames of shape"),
        (motifind.Primitives(XY, DESCRIPTORS, FRAMES * 0), "have an area"),
    ],
)
def test_an_extractor_that_breaks_the_protocol_is_told_how(found, cause):
    with pytest.raises(motifind.ExtractorError, match=f"'fixed/1' must return .*{cause}"):
        motifind.discover([clutter(0)], features=Fixed(found))


@pytest.mark.parametrize("facts", [{}, {"radius": 0.5}])
def test_an_extractor_may_find_nothing(facts):
    nothing = Fixed(motifind.Primitives(np.empty(0), np.empty(0)), **facts)
    assert motifind.discover([clutter(0), clutter(0)], features=nothing).patterns == ()


@pytest.mark.parametrize(("given", "error"), [(7, 1e-5), (384, 1e-5), (768, 0.15)])
def test_spinning_keeps_angles_and_spreads_variance(given, error):
    lopsided = np.random.default_rng(0).normal(size=(200, given)) * np.geomspace(1, 0.01, given)
    before, after = unit(lopsided), spun(lopsided.astype(np.float32), 384)
    assert np.abs(before @ before.T - after @ after.T).max() < error
    assert after.std(0).max() < 2 / np.sqrt(384)


def test_the_rotation_under_stored_tokens_never_changes():
    assert spun(np.arange(5, dtype=np.float32)[None], 8)[0, :3] == pytest.approx([0.0, -0.296, 0.6455], abs=1e-4)


def test_a_pool_holds_all_of_each_extractor():
    picture, chosen = clutter(0), Features.of("sift,mser").extractors
    pooled = Pool(chosen)(picture, 200)
    assert {tuple(xy) for xy in pooled.xy} == {tuple(xy) for own in chosen for xy in own(picture, 200).xy}


def test_blended_tokens_are_as_alike_as_their_parts_on_average():
    first = Fixed(motifind.Primitives(XY * [[1], [2], [3]], DESCRIPTORS), radius=0.5)
    second = Fixed(motifind.Primitives(np.array([[6, 6], [15, 15]]), np.eye(2)), radius=0.5)
    vectors = Blend((second, first))(clutter(0), 10).descriptors
    assert vectors @ vectors[0] == pytest.approx([1, 0.5, 0], abs=1e-5)


def test_tokens_survive_storage():
    tokens = Tokens.extracted(Blend((Superpixels(),)), clutter(0))
    restored = Tokens.of(tokens.columns())
    assert np.abs(restored.xy - tokens.xy).max() <= 0.126
    assert np.array_equal(restored.codes, tokens.codes)


def test_superpixels_follow_an_edge_and_tell_its_sides_apart():
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[:, :137], picture[:, 137:] = (200, 30, 30), (30, 60, 200)
    found = Superpixels()(picture, 100)
    red = found.xy[:, 0] < 137
    assert 50 < len(found) <= 100
    assert np.abs(found.descriptors @ found.descriptors[red][0] - red).max() < 0.2
