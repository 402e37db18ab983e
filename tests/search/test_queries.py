import json

import av
import numpy as np
import pytest
from indexes import confirmed
from PIL import Image
from scenes import clutter, iou, paste, photo, save

import motifind


@pytest.mark.parametrize(
    ("box", "cause"),
    [
        ((20, 20, 120, 120), "blank"),
        ((300, 100, 300.2, 100.2), "too small"),
        ((500, 0, 600, 50), "outside the picture"),
        ((-90, 0, 0, 50), "outside the picture"),
        ((330, 20, 230, 120), "inverted"),
    ],
)
def test_a_useless_box_names_its_cause(index, box, cause):
    paper = np.full((200, 400, 3), 245, np.uint8)
    paste(paper, photo("astronaut"), (300, 100))
    with pytest.raises(motifind.QueryError, match=cause):
        index.search(paper, box)


def test_a_box_over_scanned_paper_is_blank_in_spite_of_its_grain(index):
    paper = np.random.default_rng(0).normal(235, 2, (300, 300)).astype(np.uint8)
    with pytest.raises(motifind.QueryError, match="blank"):
        index.search(paper, (50, 50, 250, 250))


def test_a_box_that_overhangs_is_trimmed(index, truth):
    found = index.search(photo("astronaut"), (-50, -50, 900, 900))
    assert iou(found[0].instances[0].polygon, truth[found[0].image]) > 0.9


@pytest.mark.parametrize(
    "box", ["55 55 185 185", " 55, 55, 185, 185 ", "[55,55,185,185]", np.array([55, 55, 185, 185])]
)
def test_a_box_may_be_typed_in_any_usual_way(index, query, box):
    assert index.search(query[0], box).to_dict() == index.search(*query).to_dict()


@pytest.mark.parametrize("options", [{"top": 0}, {"top": 2.5}, {"page": "1"}, {"box": (1, 2, 3)}, {"rerank": "sfi"}])
def test_a_wrong_argument_is_a_usage_error(index, query, options):
    with pytest.raises(motifind.UsageError):
        index.search(query[0], **options)


def test_arrays_and_pil_images_are_queries(index, truth):
    rgb = photo("astronaut")
    images = [rgb, rgb / 255, np.asarray(Image.fromarray(rgb).convert("L")), Image.fromarray(rgb)]
    found = index.search_all(map(motifind.Query, images))
    assert [confirmed(answer.hits) for answer in found.queries] == [set(truth)] * 4
    assert [(q["image"], q["source"]) for q in found.to_dict()["queries"]] == [(None, n) for n in range(4)]


def test_unusable_queries_get_a_warning_and_the_rest_run(index, truth, query, cli, tmp_path):
    good = {"image": query[0], "box": query[1]}
    faults = [
        ({"image": "absent.png"}, "No such file"),
        ({"image": None}, "image is a path"),
        ({"image": "a\0b"}, "Cannot use"),
        ({"box": [90, 90, 10, 10]}, "inverted"),
        *(({"box": box}, "A box is four") for box in (5, "left", [1, 2, 3], [[1], 2, 3, 4], {"x": 1})),
        *(({"box": [0, 0, 9, edge]}, "finite") for edge in (float("nan"), 10**400)),
        *(({"page": page}, "A page is") for page in ("1", 1.5, True, [1], -1)),
        *(({"time": time}, "A time is") for time in ("0:03", -1, float("inf"), float("nan"))),
        ({"page": 2}, "no page 2"),
        ({"time": 2}, "not a video"),
    ]
    (tmp_path / "queries.json").write_text(json.dumps([good, *(good | fault for fault, _ in faults), good]))
    done = cli("search", "--queries", "queries.json", "--index", index.path, "--json", "--out", "out")
    first, *unusable, last = done.json["queries"]
    assert first == last and {hit["image"] for hit in first["hits"] if hit["instances"]} == set(truth)
    for answer, skipped, (_, cause) in zip(unusable, done.json["skipped"], faults, strict=True):
        assert answer["hits"] == [] and cause in skipped["reason"]
    assert unusable[3]["box"] == [90, 90, 10, 10]
    assert "Query 2: " in done.stderr and "NaN" not in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_queries_from_windows_is_read(index, truth, tmp_path, encoding):
    save(photo("astronaut"), tmp_path / "é.png")
    text = json.dumps([{"image": "é.png", "box": None, "page": 1.0}], indent=2, ensure_ascii=False)
    (tmp_path / "queries.json").write_text(text, encoding, newline="\r\n")
    assert confirmed(index.search_all(motifind.read_queries(tmp_path / "queries.json"))) == set(truth)


@pytest.mark.parametrize("text", ["", "[{", '{"image": "a.png"}', '["a.png"]'])
def test_a_file_that_is_not_a_list_of_queries_is_a_wrong_call(tmp_path, text):
    (tmp_path / "queries.json").write_text(text)
    with pytest.raises(motifind.UsageError, match="must be a JSON list"):
        motifind.read_queries(tmp_path / "queries.json")


@pytest.mark.parametrize("key", ["bbox", "Box", "pages"])
def test_a_misspelt_key_is_named_and_others_are_passed_over(tmp_path, key):
    own = {"image": "a.png", "image_id": 7, "title": "stamp"}
    (path := tmp_path / "queries.json").write_text(json.dumps([own, own | {key: [0, 0, 9, 9]}]))
    with pytest.raises(motifind.UsageError, match=f"Query 2 has the key '{key}'"):
        motifind.read_queries(path)


def test_pages_and_moments_are_queries_and_hits(tmp_path, cli):
    pictures = [clutter(seed, (320, 240)) for seed in range(4)]
    on_page, on_screen = (
        paste(pictures[1], photo("astronaut"), (100, 100)),
        paste(pictures[3], photo("astronaut"), (200, 120)),
    )
    pdf = save(
        pictures[0], tmp_path / "a.pdf", save_all=True, append_images=[Image.fromarray(pictures[1])], resolution=144
    )
    with av.open(video := tmp_path / "b.mp4", "w") as container:
        stream = container.add_stream("libx264", 10, width=320, height=240, bit_rate=2_000_000)
        for pixels in [pictures[2]] * 10 + [pictures[3]] * 10:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    motifind.Index(tmp_path / "index").add([pdf, video])
    for words in [
        (pdf, "--page", 2, "--box", "17.5,17.5,82.5,82.5"),
        (video, "--time", 1.5, "--box", "135 55 265 185"),
    ]:
        [answer] = cli("search", *words, "--index", "index", "--json", "--out", "out").json["queries"]
        page, moment = sorted((hit for hit in answer["hits"] if hit["instances"]), key=lambda hit: hit["image"])
        assert answer[words[1].lstrip("-")] == words[2]
        assert (page["page"], page["width"]) == (2, 160) and 1 <= moment["time"] < 2
        assert iou(page["instances"][0]["polygon"], on_page / 2) > 0.9
        assert iou(moment["instances"][0]["polygon"], on_screen) > 0.9
        assert "no longer be read" not in (tmp_path / "out" / "report.html").read_text()
