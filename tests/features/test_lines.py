"""Chains of components, against the connected components of a plain graph."""

import cv2
import numpy as np
import pytest
from printing import blank, passage, write
from scipy.sparse.csgraph import connected_components

from motifind.features import lines
from motifind.features.lines import GAP, HEIGHT_RATIO, LEVEL, SPECK, Lines


def components(ink):
    _, labels, stats, _ = cv2.connectedComponentsWithStats(np.ascontiguousarray(ink, np.uint8))
    return labels, stats[:, :4].astype(np.int64)


@pytest.mark.parametrize(("down", "interpreted"), [(False, False), (True, False), (False, True), (True, True)])
def test_each_component_is_chained_to_the_next_like_one_on_its_middle_row(down, interpreted, monkeypatch):
    if interpreted:
        monkeypatch.setattr(lines, "_chain", lines._chain.__wrapped__)
    rng, ink = np.random.default_rng(0), np.zeros((90, 260), bool)
    for x, y, width, height in rng.integers((0, 0, 1, 2), (260, 90, 6, 14), (230, 4)):
        ink[y : y + height, x : x + width] = True
    labels, boxes = components(ink)
    _, top, _, tall = boxes.T
    low, high = np.minimum.outer(tall, tall), np.maximum.outer(tall, tall)
    step = np.minimum(*(np.abs(np.subtract.outer(edge, edge)) for edge in (top, top + tall)))
    alike, links = (low >= SPECK) & (high <= HEIGHT_RATIO * low) & (step <= LEVEL * low + 1), np.zeros_like(low)
    for n, (x, y, width, height) in enumerate(boxes[1:], 1):
        met = labels[y + height // 2, x + width // 2 : x + width + int(GAP * height) + 1]
        links[n, met[(met > 0) & (met != n) & alike[n, met]][:1]] = 1
    plain = connected_components(links, directed=False)[1]
    found = Lines.of(labels.T.copy(), boxes[:, [1, 0, 3, 2]], True) if down else Lines.of(labels, boxes)
    assert links.sum() > 15
    assert np.array_equal(np.equal.outer(found.number, found.number), np.equal.outer(plain, plain))
    assert np.array_equal(found.count, np.bincount(plain)[plain])


def test_no_chain_joins_two_lines_of_text():
    write(page := blank((600, 200)), passage(0, 6, 56), (20, 15), 20)
    labels, boxes = components(page[..., 0] < 170)
    found, rows = Lines.of(labels, boxes), (boxes[:, 1] + boxes[:, 3] // 2 - 15) // 30
    lined = found.height > 0
    assert lined[boxes[:, 3] > 8].mean() > 0.9
    assert all(len(set(rows[found.number == number])) == 1 for number in set(found.number[lined]))
