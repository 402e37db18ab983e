import cv2
import pytest
from blots import compressed, page, strip
from scenes import photo

from motifind import geometry
from motifind.dense import reuse
from motifind.features.panels import Panel, panel_columns, panel_windows, smooth_panels, stored_panels, whole


def shown(greys):
    return [reuse.Shown(n, n, Panel.of(grey, whole(grey)), grey.copy) for n, grey in enumerate(greys)]


def test_a_page_has_its_blots_and_photographs_as_panels_and_only_the_blots_are_smooth():
    sheet = page({(150, 200): strip(1), (150, 270): strip(2), (150, 600): photo("gravel", 512)[:200, :200]})
    assert sorted(panel_windows(sheet), key=lambda window: window[1]) == [
        pytest.approx(window, abs=5) for window in [(150, 200, 336, 64), (150, 270, 336, 64), (150, 600, 200, 200)]
    ]
    assert sorted(round(panel.window[1], -1) for panel in smooth_panels(sheet)) == [200, 270]


def test_bands_on_a_white_ground_are_one_panel():
    [panel] = smooth_panels(page({(150, 200): cv2.convertScaleAbs(strip(1), alpha=1.3)}))
    assert panel.window[2] > 300


def test_a_colour_photograph_and_a_chart_have_no_smooth_panel():
    assert not smooth_panels(photo("coffee", 400)) and not smooth_panels(page({}))


def test_panels_come_back_from_their_columns():
    panels = smooth_panels(page({(150, 200): strip(1), (150, 400): strip(2, lanes=4)}))
    for panel, again in zip(panels, stored_panels(panel_columns(panels)), strict=True):
        assert panel.window == again.window and (panel.thumbnail == again.thumbnail).all()
    assert len(panels) == 2 and stored_panels(panel_columns([])) == stored_panels({}) == []


def test_a_panel_is_found_again_cropped_mirrored_resized_and_darker():
    again = cv2.resize(compressed(strip(3)[4:, 50:290][:, ::-1]), None, fx=1.25, fy=1.25)
    panels = shown([strip(1), strip(2), strip(3), strip(4), cv2.convertScaleAbs(again, alpha=0.85)])
    [pair] = reuse.reused(panels)
    ring = pair.comparison.ring if pair.first == 2 else pair.comparison.other_ring
    assert {pair.first, pair.second} == {2, 4} and geometry.area(ring) > 0.8 * 240 * 60


def test_a_picture_that_is_offline_confirms_nothing():
    first, second = shown([strip(1), strip(1)])
    assert reuse.reused([first], [second])
    assert not reuse.reused([first], [reuse.Shown(1, 1, second.panel, lambda: None)])


def test_beyond_one_block_signatures_bring_distant_copies_together(monkeypatch):
    monkeypatch.setattr(reuse, "BLOCK", 70_000)
    panels = shown([*map(strip, range(11)), compressed(strip(1)[1:, 2:][:, ::-1])])
    assert [1, 11] in [[one.picture for one in block] for block in reuse.blocks_of(panels)]
    assert [one.picture for one in reuse.likest([panels[11].panel], panels[:11])][:1] == [1]
