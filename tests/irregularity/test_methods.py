"""Both methods against planted flaws, and against what must not pass for one."""

import cv2
import numpy as np
import pytest
import scenes
from skimage import data

import motifind

SIDE = 320
Y, X = np.mgrid[:SIDE, :SIDE]
CENTRE = 210, 120


def cloth(seed=0, shape=(SIDE, SIDE)):
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[: shape[0], : shape[1]]
    grain = cv2.GaussianBlur(rng.standard_normal(shape, np.float32), (0, 0), 1)
    return 120 + 25 * np.sin(x / 1.1) * np.sin(y / 1.3) + 30 * grain


def inspect(pixels, **options):
    return motifind.irregular(np.clip(pixels, 0, 255).astype(np.uint8), **options).images[0]


def disc(radius):
    return np.hypot(X - CENTRE[0], Y - CENTRE[1]) < radius


def holds(region, point):
    return cv2.pointPolygonTest(np.array(region.polygon, np.float32), point, False) >= 0


def tray(stranger=None, turn=180, step=150):
    rng = np.random.default_rng(2)
    canvas, corners = np.full((3 * step, 4 * step, 3), 110, np.uint8), None
    for n in range(12):
        layer = scenes.photo("coffee" if n == stranger else "astronaut", 96)
        placed = scenes.paste(canvas, layer, (np.array([n % 4, n // 4]) + 0.5) * step, rng.uniform(-turn, turn))
        corners = placed if n == stranger else corners
    return canvas, corners


FLAWS = {
    "hole": lambda: np.where(disc(4), 20, cloth()),
    "smooth": lambda: np.where(disc(20), 120, cloth()),
    "stain": lambda: data.gravel()[:SIDE, :SIDE, None] * np.where(disc(15)[..., None], (1, 0.85, 0.75), 1),
    "faint line": lambda: cloth() + 14 * ((abs(X - CENTRE[0] - 0.4 * (Y - CENTRE[1])) < 1) & disc(45)),
    "in an exact pattern": lambda: np.where(disc(4), 128, 128 + 80 * np.sin(X / 2.3)),
}
CLEAN = {
    "cloth": cloth,
    "grass": data.grass,
    "brick": data.brick,
    "ramp of light": lambda: cloth() * (0.4 + X / SIDE),
    "vignette": lambda: cloth() * (1.2 - ((X - 160) ** 2 + (Y - 160) ** 2) / 80_000),
    "colour cast": lambda: cloth()[..., None] * np.dstack([1 - X / 1200, np.ones_like(X), 0.7 + X / 1200]),
    "frame": lambda: np.pad(cloth(), 60, constant_values=240) + np.random.default_rng(0).normal(0, 2, (440, 440)),
    "chequers": lambda: (X // 13 + Y // 13) % 2 * 150 + 50,
    "tray": lambda: tray()[0],
    "sparse tray": lambda: tray(step=330)[0],
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_outlined_closely(flaw):
    found = inspect(FLAWS[flaw]())
    assert found.verdict == "irregular"
    best = found.regions[0]
    assert holds(best, CENTRE)
    assert cv2.contourArea(np.array(best.polygon, np.float32)) < 0.05 * SIDE**2
    assert found.score == best.score == pytest.approx(found.heat.max())


@pytest.mark.parametrize("picture", CLEAN)
def test_a_clean_picture_is_left_unmarked(picture):
    found = inspect(CLEAN[picture]())
    assert (found.verdict, found.regions) == ("clean", ())
    assert 0 < found.score < 1


def test_a_stranger_is_found_among_objects_turned_every_way():
    pixels, corners = tray(stranger=6)
    assert scenes.iou(inspect(pixels).regions[0].polygon, corners) > 0.4


def test_many_like_holes_are_all_marked():
    pixels, places = cloth(), [(40 + 80 * (n % 4), 60 + 100 * (n // 4)) for n in range(12)]
    for place in places:
        cv2.circle(pixels, place, 3, 10, cv2.FILLED)
    regions = inspect(pixels).regions
    assert all(any(holds(region, place) for region in regions) for place in places)


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (np.full((200, 200), 90), "blank"),
        (20 + np.random.default_rng(0).normal(0, 1, (200, 200)), "blank"),
        (scenes.photo("astronaut", 400), "repeats"),
        (scenes.photo("chelsea", 400), "repeats"),
        (cloth()[:20], "too small"),
    ],
)
def test_what_cannot_be_judged_is_never_clean(pixels, reason):
    found = inspect(pixels)
    assert (found.verdict, found.score, found.regions) == ("not judged", 0, ())
    assert reason in found.reason


def test_a_speck_is_found_in_a_picture_larger_than_the_working_size():
    pixels = cloth(shape=(1500, 2000))
    pixels[1100:1104, 1700:1704] = 10
    found = inspect(pixels)
    assert [holds(region, (1702, 1102)) for region in found.regions] == [True]
    assert found.heat.size < 170_000
    assert found.heat.max() == found.score


def test_sensitivity_scales_the_heat():
    usual = inspect(cloth())
    keen = inspect(cloth(), sensitivity=1.1 / usual.score)
    assert keen.regions
    np.testing.assert_allclose(keen.heat, usual.heat * 1.1 / usual.score, rtol=1e-5)


def test_a_box_limits_the_inspection_and_keeps_the_coordinates():
    pixels = FLAWS["hole"]()
    assert inspect(pixels, box=(0, 0, 170, 320)).verdict == "clean"
    found = inspect(pixels, box=(120, 40, 900, 260))
    assert holds(found.regions[0], CENTRE)
    heat = cv2.resize(found.heat, (SIDE, SIDE))
    assert heat[CENTRE[::-1]] > 1
    assert not heat[:, :110].any()
    assert "box" in inspect(pixels, box=(400, 0, 500, 100)).reason


@pytest.mark.parametrize("part", [np.s_[60:260, 80:240], np.s_[:, :16], np.s_[:40], np.s_[:, 200:]])
@pytest.mark.parametrize("change", [np.zeros_like, lambda v: 0.55 * v, lambda v: cv2.blur(v, (7, 7))])
def test_a_large_flaw_or_a_band_is_never_clean(part, change):
    pixels = cloth()
    pixels[part] = change(pixels[part])
    assert inspect(pixels).verdict != "clean"


def machined(seed):
    """A curved part with a grain, under a highlight, which ends in the dark on both sides."""
    rng = np.random.default_rng(seed)
    grain = cv2.GaussianBlur(rng.standard_normal((SIDE, SIDE)), (0, 0), 0.7, sigmaY=12) + rng.normal(0, 0.04, X.shape)
    light = 45 + 130 * np.exp(-(((X - 120) / 90) ** 2) - ((Y - 200) / 260) ** 2)
    return np.where(abs(X - 160 + Y / 60) < 150, light * (1 + 0.6 * grain), rng.normal(15, 3, X.shape))


def test_a_machined_part_is_judged_in_uneven_light():
    assert [inspect(machined(seed)).verdict for seed in range(2)] == ["clean"] * 2
    crack = (abs(X - CENTRE[0] - 3 * np.sin((Y - CENTRE[1]) / 9)) < 1.2) & disc(25)
    assert holds(inspect(machined(0) * np.where(crack, 0.5, 1)).regions[0], CENTRE)


@pytest.mark.parametrize("zoom", [0.7, 2])
def test_the_threshold_holds_at_other_sizes(zoom):
    resized = cv2.resize(data.gravel()[:SIDE, :SIDE], None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    assert inspect(resized).verdict == "clean"


@pytest.mark.parametrize("half", [6, 18, 60])
def test_a_box_round_a_flaw_is_judged_by_the_material_outside_it(half):
    box = np.add(CENTRE * 2, (-half, -half, half, half))
    assert holds(inspect(FLAWS["stain"](), box=box).regions[0], CENTRE)


def test_a_box_inside_a_sample_ignores_what_it_lies_on():
    table = cv2.resize(scenes.photo("coffee", 400), (640, 480))
    table[80:400, 160:480] = np.clip(FLAWS["hole"](), 0, 255)[..., None]
    assert inspect(table, box=(180, 240, 330, 380)).verdict == "clean"
    assert holds(inspect(table, box=(355, 185, 385, 215)).regions[0], (370, 200))


def test_the_published_method_votes_for_the_stranger():
    pixels, corners = tray(stranger=6, turn=5)
    found = inspect(pixels, method="paper", sensitivity=2)
    assert holds(found.regions[0], corners.mean(0).tolist())
    assert inspect(tray(turn=5)[0], method="paper").verdict == "clean"
    assert inspect(np.zeros((99, 99)), method="paper").verdict == "not judged"
    assert not np.array_equal(found.heat, inspect(pixels, method="paper", sensitivity=2, seed=1).heat)


def test_a_strong_stain_is_one_region_without_ripples_round_it():
    y, x = np.mgrid[:480, :640]
    weave = 130 + 35 * np.sin(x / 1.6) * np.sin(y / 1.6) + np.random.default_rng(0).normal(0, 6, x.shape)
    stained = np.where(
        (np.hypot(x - 400, y - 220) < 26)[..., None], 0.4 * weave[..., None] + (54, 42, 30), weave[..., None]
    )
    [region] = inspect(stained).regions
    assert holds(region, (400, 220))
