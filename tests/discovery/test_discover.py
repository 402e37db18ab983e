"""`motifind.discover` and its command, with the default method."""

import json
import threading

import numpy as np
import pytest
from PIL import Image
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.hypotheses import keypoints


@pytest.fixture
def folder(tmp_path):
    """Three pictures; the first two show one print. Returns the folder and the print's corners by file."""
    pictures = [clutter(n) for n in range(3)]
    corners = [
        paste(pictures[0], photo("astronaut"), (150, 140), 20),
        paste(pictures[1], photo("astronaut"), (300, 200), -50, 1.3),
    ]
    paths = [save(picture, tmp_path / "photos" / f"{n}.png") for n, picture in enumerate(pictures)]
    return tmp_path / "photos", dict(zip(map(str, paths), corners, strict=False))


def test_a_print_is_outlined_in_each_picture(folder):
    [pattern] = motifind.discover(folder[0]).patterns
    assert {i.image for i in pattern.instances} == set(folder[1])
    assert all(iou(i.polygon, folder[1][i.image]) > 0.93 for i in pattern.instances)


def test_outlines_are_in_full_size_pixels():
    small, large = clutter(1), np.array(Image.fromarray(clutter(2)).resize((3200, 2400)))
    paste(small, photo("astronaut"), (200, 200))
    corners = paste(large, photo("astronaut", 512), (2100, 900), 30)
    [instance] = [i for i in motifind.discover([small, large]).patterns[0].instances if i.picture.source == 1]
    assert (instance.picture.width, instance.image) == (3200, None)
    assert iou(instance.polygon, corners) > 0.93


def test_neither_workers_nor_order_changes_the_result(folder):
    files = sorted(folder[0].iterdir())
    assert motifind.discover(files, workers=1).to_dict() == motifind.discover(files[::-1], workers=3).to_dict()


def test_calls_from_several_threads_agree(folder):
    results = []
    threads = [
        threading.Thread(target=lambda: results.append(motifind.discover(folder[0]).to_dict())) for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [motifind.discover(folder[0]).to_dict()] * 3


def test_nothing_is_verified_without_votes(folder, monkeypatch):
    vote = keypoints.vote_on_matches

    def withheld(*arguments):
        votes = vote(*arguments)
        return votes._make(0 * own for own in votes)

    monkeypatch.setattr(keypoints, "vote_on_matches", withheld)
    assert not motifind.discover(folder[0]).patterns


def test_the_voting_map_peaks_on_the_pattern(folder):
    found = motifind.discover(folder[0])
    for instance in found.patterns[0].instances:
        votes = found.votes[instance.picture]
        y, x = np.array(np.unravel_index(votes.argmax(), votes.shape)) * instance.picture.width / votes.shape[1]
        assert instance.box[0] < x < instance.box[2]
        assert instance.box[1] < y < instance.box[3]


def test_a_collection_is_shortlisted_and_a_mark_on_every_picture_is_found():
    pictures, truth = [clutter(n, (320, 240)) for n in range(70)], {"chelsea": [3, 40, 66], "coffee": [10, 11]}
    for picture in pictures:
        paste(picture, photo("camera", 70), (275, 195))
    for name, places in truth.items():
        for n in places:
            paste(pictures[n], photo(name, 140), (100, 90), 9 * n)
    found = [sorted(i.picture.source for i in pattern.instances) for pattern in motifind.discover(pictures).patterns]
    assert found[0] == list(range(70))
    assert sorted(found[1:]) == sorted(truth.values())


def test_the_scope_within_finds_a_mirrored_clone_and_nothing_across(folder):
    figure = clutter(7, (640, 480))
    figure[300:420, 420:560] = figure[60:180, 80:220][:, ::-1]
    [pattern] = motifind.discover([folder[0], figure], scope="within").patterns
    assert sorted(i.mirrored for i in pattern.instances) == [False, True]
    assert sorted(i.box for i in pattern.instances) == [
        pytest.approx(box, abs=6) for box in [(80, 60, 220, 180), (420, 300, 560, 420)]
    ]
    assert len(motifind.discover(figure).patterns) == 1


def test_the_scope_files_drops_what_recurs_in_one_file_only(folder, tmp_path):
    first, *rest = (Image.open(path) for path in folder[1])
    first.save(tmp_path / "pages.tif", save_all=True, append_images=rest)
    assert len(motifind.discover(tmp_path / "pages.tif").patterns) == 1
    assert not motifind.discover(tmp_path / "pages.tif", scope="files").patterns


def test_min_images_and_ignore_leave_patterns_out():
    pictures = [clutter(n) for n in range(3)]
    for n, picture in enumerate(pictures):
        paste(picture, photo("astronaut"), (100, 100), 15 * n)
    for picture in pictures[:2]:
        paste(picture, photo("chelsea", 160), (350, 250))

    def sizes(**options):
        return [len(pattern.instances) for pattern in motifind.discover(pictures, **options).patterns]

    assert (sizes(), sizes(min_images=3), sizes(ignore=photo("astronaut", 300))) == ([3, 2], [3], [2])


def test_progress_is_reported_and_a_job_can_be_cancelled(folder):
    steps = []
    motifind.discover(folder[0], progress=lambda *step: steps.append(step))
    assert {("Reading", 3, 3), ("Comparing", 3, 3)} <= set(steps)
    with pytest.raises(motifind.CancelledError):
        motifind.discover(folder[0], cancelled=lambda: True)


@pytest.mark.parametrize(
    "options",
    [{"scope": "all"}, {"min_images": 0}, {"seed": -1}, {"workers": 0}, {"method": "paper", "scope": "files"}],
)
def test_a_wrong_option_is_refused(folder, options):
    with pytest.raises(motifind.UsageError):
        motifind.discover(folder[0], **options)


def test_the_command_prints_json_and_writes_nothing(folder, cli, tmp_path):
    assert cli("discover", folder[0], "--json").json == motifind.discover(folder[0]).to_dict()
    assert [path.name for path in tmp_path.iterdir()] == ["photos"]


def test_the_command_says_where_its_report_is(folder, cli, tmp_path):
    assert str(tmp_path / "motifind-results-1" / "report.html") in cli("discover", folder[0]).stdout
    assert len(json.loads((tmp_path / "motifind-results-1" / "result.json").read_text())["patterns"]) == 1


@pytest.mark.parametrize(("words", "status"), [(["nowhere"], 1), ([], 2), (["photos", "--epsilon", "9"], 2)])
def test_a_failure_is_one_line_and_a_status(folder, cli, words, status):
    assert cli("discover", *words, status=status).stderr.count("\n") == 1


def test_the_report_shows_crops_outlines_votes_and_skipped_files(folder, browser, tmp_path):
    (folder[0] / "0.png").rename(folder[0] / "<b>'a\".png")
    (folder[0] / "empty.jpg").touch()
    page = browser.new_page(viewport={"width": 1300, "height": 2000})
    page.goto(motifind.discover(folder[0]).save(tmp_path / "out").as_uri())
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth > 0)")
    assert [page.locator(what).count() for what in (".crop img", "polygon", "[alt='Voting map']", "b")] == [2, 2, 2, 0]
    assert "<b>'a\".png" in page.locator("#pattern-1").text_content()
    assert "empty.jpg" in page.locator("#skipped").text_content()


def test_the_demo_runs_all_three_jobs(cli, tmp_path):
    assert str(tmp_path / "demo" / "report.html") in cli("demo", "--out", "demo").stdout
    found, hits, odd = (
        json.loads((tmp_path / "demo" / job / "result.json").read_text()) for job in ("discover", "search", "irregular")
    )
    assert sorted(len(pattern["instances"]) for pattern in found["patterns"]) == [3, 4, 4]
    assert sum(len(hit["instances"]) for hit in hits["queries"][0]["hits"]) == 4
    assert [len(image["regions"]) for image in odd["images"]] == [1, 1]
