"""Copies, bursts, and the frames of a video: pictures that share everything."""

import cv2
import numpy as np
import pytest
from films import film
from printing import mark
from scenes import clutter, iou, paste, photo, save

import motifind

SIZE = 320, 240


def located(patterns, kind):
    return sorted(sorted(i.picture.source for i in p.instances) for p in patterns if p.kind == kind)


def burst_frame(picture, seed):
    """The same view a moment later: a little shaken, closer, and with other noise."""
    rng = np.random.default_rng(seed)
    shake = cv2.getRotationMatrix2D(rng.uniform(0.3, 0.7, 2) * SIZE, rng.uniform(-2, 2), rng.uniform(1.04, 1.08))
    frame = cv2.warpAffine(picture, shake, SIZE) * rng.uniform(0.9, 1.1) + rng.normal(0, 3, picture.shape)
    return frame.clip(0, 255).astype(np.uint8)


def jpeg_copy(picture, seed):
    smaller = cv2.resize(picture, None, fx=1 - seed % 6 / 20, fy=1 - seed % 6 / 20, interpolation=cv2.INTER_AREA)
    return cv2.imdecode(cv2.imencode(".jpg", smaller, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_COLOR)


@pytest.mark.parametrize("again", [jpeg_copy, burst_frame])
def test_up_to_six_copies_of_every_photo_are_duplicates_that_hide_no_object(again):
    photos, origins = [clutter(n, SIZE) for n in range(4)], np.repeat([0, 1, 2, 3], [6, 2, 4, 6])
    paste(photos[0], photo("astronaut", 110), (120, 110), 15)
    paste(photos[1], photo("astronaut", 110), (190, 130), -30)
    paste(photos[2], photo("camera", 110), (160, 120))  # which only its own copies show
    found = motifind.discover([again(photos[origin], n) for n, origin in enumerate(origins)]).patterns
    assert [pattern.kind for pattern in found] == ["object", *["duplicate"] * 4]
    assert located(found, "duplicate") == [np.flatnonzero(origins == n).tolist() for n in range(4)]
    assert located(found, "object") == [list(range(8))]


def test_a_stamp_is_not_found_on_the_unstamped_original():
    originals = [clutter(n) for n in range(3)]
    stamped = [picture.copy() for picture in originals]
    truth = [paste(picture, mark("Agency"), (120 + 90 * n, 150), 10 * n) for n, picture in enumerate(stamped)]
    found = motifind.discover([*stamped, *originals]).patterns
    assert [pattern.kind for pattern in found] == ["object", *["duplicate"] * 3]
    assert (located(found, "object"), located(found, "duplicate")) == ([[0, 1, 2]], [[0, 3], [1, 4], [2, 5]])
    assert all(iou(i.polygon, truth[i.picture.source]) > 0.6 for i in found[0].instances)


def test_a_live_photo_is_a_duplicate_of_its_clip(tmp_path):
    for n in range(2):
        save(still := clutter(n, (350, 264)), tmp_path / f"IMG_{n}.JPG")
        film(tmp_path / f"IMG_{n}.MOV", [still[8 + k // 4 :, 16:][: SIZE[1], : SIZE[0]] for k in range(12)], 25)
    found = motifind.discover(tmp_path).patterns
    assert [pattern.kind for pattern in found] == ["duplicate"] * 2
    assert sorted(sorted(i.image[-5:] for i in p.instances) for p in found) == [["0.JPG", "0.MOV"], ["1.JPG", "1.MOV"]]


@pytest.mark.parametrize("frames", [8, 30], ids=["quick", "slow"])
def test_the_fragments_of_a_wipe_are_no_patterns(tmp_path, frames):
    first, second = clutter(1, SIZE), clutter(2, SIZE)
    wipe = [np.hstack([second[:, :x], first[:, x:]]) for x in np.linspace(0, SIZE[0], frames, dtype=int)]
    found = motifind.discover(film(tmp_path / "wipe.mp4", [first] * 20 + wipe + [second] * 20))
    assert len(found.pictures) > 1
    assert [pattern.kind for pattern in found.patterns if pattern.kind != "duplicate"] == []
