"""The sweep for watermarks that are too faint to match."""

import pytest
from printing import mark
from scenes import clutter, iou, paste

import motifind


@pytest.mark.parametrize("word", ["Agency", "Co"], ids=["detailed", "simple"])
def test_other_pictures_stay_unmarked_where_most_have_the_watermark(word):
    pictures, truth = [clutter(n, (400, 300)) for n in range(15)], {}
    for n, picture in enumerate(pictures[:12]):
        truth[n] = paste(picture, mark(word), (100 + 17 * n, 80 + 12 * n), opacity=0.75 if n < 8 else 0.5)
    paste(pictures[12], mark("Studio")[::-1], (200, 150), opacity=0.7)  # another mark, in the same frame
    [pattern] = motifind.discover(pictures).patterns
    assert sorted(i.picture.source for i in pattern.instances) == list(truth)
    assert all(iou(i.polygon, truth[i.picture.source]) > 0.5 for i in pattern.instances)


def test_a_mark_of_two_parts_is_outlined_whole():
    pictures = [clutter(n, (280, 210)) for n in range(8)]
    [corners, *_] = [paste(picture, mark("Agency"), (140, 105), opacity=0.6) for picture in pictures]
    [whole] = motifind.discover(pictures).patterns
    assert sorted(i.picture.source for i in whole.instances) == list(range(8))
    assert all(iou(i.polygon, corners) > 0.8 for i in whole.instances)


def test_two_marks_in_one_frame_stay_apart():
    pictures = [clutter(n, (280, 210)) for n in range(14)]
    for n, picture in enumerate(pictures):
        paste(picture, mark("Agency") if n < 7 else mark("Studio")[::-1], (140, 105), opacity=0.6)
    found = sorted(sorted(i.picture.source for i in p.instances) for p in motifind.discover(pictures).patterns)
    assert found == [list(range(7)), list(range(7, 14))]
