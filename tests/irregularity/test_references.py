"""Good pictures say what is normal: for a surface, for a rigid object, and for things that lie in any way."""

import cv2
import numpy as np
import pytest
import scenes
from skimage import data

import motifind

PARTS = [(40 + 56 * (n % 5), 45 + 50 * (n // 5)) for n in range(20)]


def board(without=None):
    """A circuit board on which no two parts are alike."""
    rng = np.random.default_rng(0)
    drawn = np.full((240, 320, 3), (30, 105, 60), np.uint8)
    for _ in range(30):
        cv2.polylines(drawn, [rng.integers(5, (315, 235), (3, 2))], False, (70, 150, 85), 1, cv2.LINE_AA)
    for number, (x, y) in enumerate(PARTS):
        (w, h), colour = rng.integers(7, 18, 2).tolist(), rng.integers(0, 230, 3).tolist()
        if number != without:
            cv2.rectangle(drawn, (x - w, y - h), (x + w, y + h), colour, cv2.FILLED)
        cv2.putText(drawn, f"R{number * 7}", (x - 14, y + 27), 0, 0.35, (235, 235, 235), 1, cv2.LINE_AA)
    return drawn


def shot(thing, seed, turn=20, point=(0, 0)):
    """A photograph in a pose and a light of its own, and where `point` of the thing is in it."""
    rng = np.random.default_rng(seed)
    matrix = cv2.getRotationMatrix2D((160, 120), rng.uniform(-turn, turn), rng.uniform(0.93, 1.07))
    matrix[:, 2] += rng.uniform((42, 62), (58, 78))
    seen = cv2.warpAffine(thing, matrix, (420, 380), flags=cv2.INTER_CUBIC, borderValue=(170, 170, 165))
    light = rng.uniform(0.8, 1.1) + rng.uniform(-0.15, 0.15) * np.linspace(-1, 1, 420)[:, None]
    seen = cv2.GaussianBlur(seen * light, (0, 0), rng.uniform(0.5, 0.8)) + rng.normal(0, 2.5, seen.shape)
    return seen.clip(0, 255).astype(np.uint8), (matrix @ (*point, 1)).tolist()


def plate(seed, hole=True):
    """A brushed surface with a drilled hole, which is there by design."""
    rng = np.random.default_rng(seed)
    grain = 130 + 60 * cv2.GaussianBlur(rng.standard_normal((200, 240)), (0, 0), 0.7, sigmaY=2)
    if hole:
        cv2.circle(grain, rng.integers(40, 160, 2).tolist(), 6, 30, cv2.FILLED, cv2.LINE_AA)
    return np.dstack([grain.clip(0, 255).astype(np.uint8)] * 3)


def inspect(pixels, references, **options):
    return motifind.irregular(pixels, reference=references, **options).images[0]


def marks(found, point):
    return cv2.pointPolygonTest(np.array(found.regions[0].polygon, np.float32), point, False) >= 0


@pytest.fixture(scope="module")
def boards():
    return motifind.References([shot(board(), seed)[0] for seed in range(5)])


@pytest.fixture(scope="module")
def plates():
    return motifind.References([plate(seed) for seed in range(6)])


@pytest.mark.parametrize("seed", [10, 11, 12])
def test_a_sound_object_is_clean_in_any_pose(boards, seed):
    assert inspect(shot(board(), seed, turn=180)[0], boards).verdict == "clean"


@pytest.mark.parametrize("part", [3, 11, 17])
def test_a_missing_part_is_outlined(boards, part):
    pixels, place = shot(board(without=part), 20 + part, turn=180, point=PARTS[part])
    found = inspect(pixels, boards)
    assert len(found.regions) == 1
    assert marks(found, place)
    assert cv2.contourArea(np.array(found.regions[0].polygon, np.float32)) < 60**2


def test_a_box_says_where_to_look_at_an_object(boards):
    pixels, (x, y) = shot(board(without=0), 30, point=PARTS[0])
    assert marks(inspect(pixels, boards, box=(x - 12, y - 12, x + 12, y + 12)), (x, y))
    assert inspect(pixels, boards, box=(220, 0, 420, 380)).verdict == "clean"


def test_one_good_picture_is_enough():
    reference = motifind.References(shot(board(), 0)[0])
    pixels, place = shot(board(without=8), 2, point=PARTS[8])
    assert marks(inspect(pixels, reference), place)
    assert inspect(shot(board(), 1)[0], reference).verdict == "clean"


def test_another_object_or_none_is_never_clean(boards):
    for pixels in scenes.photo("coffee", 400), np.full((380, 420, 3), 170, np.uint8), shot(board(), 1)[0][:, :200]:
        assert inspect(pixels, boards).verdict != "clean"


def test_what_all_good_surfaces_show_is_no_flaw(plates):
    assert inspect(plate(10), None).verdict == "irregular"
    assert inspect(plate(10), plates).verdict == "clean"
    scratched = cv2.line(plate(10), (150, 170), (215, 150), (215, 215, 215), 2)
    assert marks(inspect(scratched, plates), (182, 160))


@pytest.mark.parametrize("other", [plate(10) * (1, 0.85, 0.7), data.gravel()[:200, :240], np.full((200, 240), 130)])
def test_a_surface_that_is_wrong_all_over_is_marked(plates, other):
    assert inspect(other.astype(np.uint8), plates).verdict == "irregular"


def loose(seed, colours):
    """Things that lie anywhere on a table."""
    rng = np.random.default_rng(seed)
    table = rng.normal(190, 2, (240, 320, 3))
    places = rng.permutation([(x, y) for x in (60, 160, 260) for y in (60, 180)]) + rng.integers(-15, 16, (6, 2))
    for place, colour in zip(places.tolist(), colours, strict=False):
        cv2.ellipse(table, (place, (70, 45), rng.uniform(0, 180)), colour, cv2.FILLED)
    return cv2.GaussianBlur(table, (0, 0), 0.7).astype(np.uint8), places[len(colours) - 1].tolist()


def test_things_that_cannot_be_aligned_are_matched_anywhere():
    kit = [(200, 40, 40), (40, 60, 190), (40, 40, 40)]
    references = motifind.References([loose(seed, kit)[0] for seed in range(6)])
    assert inspect(loose(10, kit)[0], references).verdict == "clean"
    pixels, place = loose(11, [*kit, (40, 170, 60)])
    assert marks(inspect(pixels, references), place)
    assert inspect(loose(12, kit[1:])[0], references).verdict == "irregular"


def test_the_references_are_described_once_for_a_batch():
    calls = []

    class Counting:
        name, radius = "counting/1", 0.5

        def __call__(self, pixels, budget):
            calls.append(1)
            cells = cv2.resize(pixels, (12, 10), interpolation=cv2.INTER_AREA).reshape(-1, 3)
            return motifind.Primitives(20.0 * np.indices((10, 12)).reshape(2, -1).T[:, ::-1] + 10, cells + 1.0)

    motifind.irregular([plate(n) for n in range(4)], reference=[plate(8), plate(9)], features=Counting())
    assert len(calls) == 4 + 2


def test_learned_tokens_compare_with_the_references():
    references = motifind.References([plate(seed, hole=False) for seed in range(3)], features="dino")
    patched = plate(5, hole=False)
    patched[60:130, 100:170] = data.grass()[:70, :70, None]
    assert marks(inspect(patched, references), (135, 95))
    with pytest.raises(motifind.UsageError, match="other features"):
        inspect(patched, references, features="sift")


def test_the_command_takes_references_and_lists_them(cli, tmp_path):
    for seed in range(3):
        scenes.save(shot(board(), seed)[0], tmp_path / "good" / f"{seed}.png")
    scenes.save(shot(board(without=7), 9)[0], tmp_path / "bad.png")
    done = cli("irregular", "bad.png", "--reference", "good", "--json", "--out", "out", "--fail-on-find", status=3)
    assert [own["image"] for own in done.json["references"]] == [str(tmp_path / "good" / f"{n}.png") for n in range(3)]
    assert "3 good pictures" in (tmp_path / "out" / "report.html").read_text()


def test_references_that_cannot_be_used_stop_the_job(tmp_path):
    for reference, message in (tmp_path, "No good"), (tmp_path / "gone.png", "gone.png"), (plate(0)[:9], "too small"):
        with pytest.raises(motifind.InputError, match=message):
            inspect(plate(0), reference)
    with pytest.raises(motifind.UsageError, match="reference"):
        inspect(plate(0), plate(1), method="paper")


def test_an_empty_place_in_a_tray_is_found():
    def tray(seed, empty=None):
        rng = np.random.default_rng(seed)
        pixels, shift = rng.normal(90, 2, (240, 300, 3)), rng.integers(-9, 10, 2)
        places = [np.add(shift, (50 + 50 * (n % 5), 45 + 50 * (n // 5))).tolist() for n in range(20)]
        for place in places[:empty] + places[empty + 1 :] if empty else places:
            cv2.circle(pixels, place, 16, (220, 200, 120), cv2.FILLED)
        return cv2.GaussianBlur(pixels, (0, 0), 0.8).astype(np.uint8), places[empty or 0]

    references = motifind.References([tray(seed)[0] for seed in range(4)])
    pixels, place = tray(9, empty=7)
    assert marks(inspect(pixels, references), place)
    assert inspect(tray(8)[0], references).verdict == "clean"
