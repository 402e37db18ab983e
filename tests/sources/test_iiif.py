import json
import pickle

import cv2
import numpy as np
import pytest
from indexes import catalogued, finds_itself
from scenes import clutter, paste, photo
from servers import Site, canvas, collection, manifest

import motifind
from motifind import Changes
from motifind.media import addresses, decoder, http, manifests, presentation
from motifind.media.sizes import working_size
from motifind.media.sources import gather, source_of

SMALL = (160, 120)


def book(site, seeds, path="/book.json"):
    return site.publish(path, manifest(*(canvas(f"p{n}", site.image(f"p{n}", clutter(n, SMALL))) for n in seeds)))


def only(site, one):
    [source], skipped = gather(site.publish("/one.json", manifest(one)))
    assert not skipped
    return source


def pictures_asked(site):
    asked, site.asked[:] = site.paths(), []
    return sorted(path.removeprefix("/iiif/").removesuffix("/0/default.jpg") for path in asked if "/iiif/" in path)


def reason(source):
    with pytest.raises(motifind.InputError) as raised:
        decoder.read_at(source)
    return str(raised.value)


@pytest.fixture
def neighbour():
    """A server on another private address."""
    try:
        running = Site("127.0.0.2")
    except OSError:
        pytest.skip("this machine has one loopback address")
    with running:
        yield running


def test_results_have_labels_and_lie_in_canvas_coordinates(site, tmp_path):
    canvases = []
    for n, centre in enumerate([(110, 120), (200, 120)]):
        paste(pixels := clutter(n, (320, 240)), photo("astronaut"), centre)
        canvases.append(canvas(f"p{n}", site.image(f"p{n}", pixels), size=(32, 24), label=f"f. {n}r"))
    url = site.publish("/book/manifest", manifest(*canvases))
    (index := motifind.Index(tmp_path / "index")).add(url)
    for found in (motifind.discover(url), index.discover()):
        instances = sorted(found.to_dict()["patterns"][0]["instances"], key=lambda instance: instance["image"])
        assert [addresses.canvas_of(i["image"]) for i in instances] == [(url, f"urn:canvas:p{n}") for n in range(2)]
        assert [(i["label"], i["width"]) for i in instances] == [("f. 0r", 32), ("f. 1r", 32)]
        assert [(i["box"][0] + i["box"][2]) / 2 for i in instances] == pytest.approx([11, 20], abs=1)
    assert found.save(tmp_path / "out", export="coco").exists()


def test_the_working_size_is_asked_for_and_not_the_master(site):
    source = only(site, canvas("big", site.image("big", cv2.resize(clutter(0), (2400, 1800)))))
    picture, pixels = decoder.read_at(source)
    assert (picture.width, picture.height) == (2400, 1800) and pixels.shape[1] == working_size(2400, 1800)[0]
    assert pictures_asked(site) == [f"big/full/{pixels.shape[1]},"]


@pytest.mark.parametrize(
    ("level", "told", "asked"),
    [
        (0, {"sizes": [{"width": w, "height": w * 3 // 4} for w in (40, 80, 120)]}, ["a/full/80,60", "a/info.json"]),
        (1, {"maxWidth": 48}, ["a/full/48,", "a/full/64,", "a/info.json"]),
    ],
)
def test_a_server_that_limits_sizes_is_asked_which(site, level, told, asked):
    source = only(site, canvas("a", site.image("a", clutter(0, SMALL), level)))
    site.infos["a"] |= told
    assert decoder.read_at(source, sizing=lambda *_: (64, 48))[0].width == 160
    assert pictures_asked(site) == asked


def test_a_canvas_is_put_together_from_its_pictures(site):
    red, green, blue = (site.image(f"c{n}", np.tile(np.eye(3, dtype=np.uint8)[n] * 255, (60, 80, 1))) for n in range(3))
    choice = {"type": "Choice", "items": [red, green]}
    pixels = decoder.read_at(only(site, canvas("a", (choice, "0,0,80,60"), (blue, "60,30,80,60"), size=(100, 60))))[1]
    assert pixels.shape == (60, 100, 3)
    assert (pixels[[10, 50, 10], [10, 95, 95]] > 128).tolist() == [[1, 0, 0], [0, 0, 1], [1, 1, 1]]


def test_a_part_of_a_picture_is_cut_out_and_none_is_asked_for_enlarged(site):
    pixels = np.zeros((120, 160, 3), np.uint8)
    pixels[60:, 80:] = 255
    selector = {"type": "ImageApiSelector", "region": "80,60,80,60"}
    part = {"type": "SpecificResource", "source": site.image("a", pixels), "selector": selector}
    picture, shown = decoder.read_at(only(site, canvas("a", part, size=(800, 600))))
    assert (picture.width, shown.shape) == (800, (60, 80, 3)) and shown.mean() > 250
    assert pictures_asked(site) == ["a/full/160,"]


def test_presentation_2_with_pages_of_a_collection(site):
    body = site.image("a", clutter(0, SMALL))
    service = {"@id": body["service"][0]["id"], "profile": "http://iiif.io/api/image/2/level2.json"}
    choice = {"@type": "oa:Choice", "default": {"@id": body["id"], "@type": "dctypes:Image", "service": service}}
    label = [{"@value": "Blatt 1", "@language": "de"}, {"@value": "Leaf 1", "@language": "en"}]
    leaf = {"@id": "c", "label": label, "width": "160", "height": 120, "images": [{"resource": choice, "on": "c"}]}
    url = site.publish("/m", {"@type": "sc:Manifest", "sequences": [{"canvases": [leaf, leaf]}]})
    page = site.publish("/2", {"@type": "sc:Collection", "manifests": [{"@id": url}], "next": f"{site.url}/top"})
    sources, skipped = gather(site.publish("/top", {"@type": "sc:Collection", "first": page, "total": 1}))
    assert list(map(str, sources)) == [f"{url}#c", f"{url}#c#2"] and not skipped
    manifests._kept.clear()
    for source in (pickle.loads(pickle.dumps(sources[1])), source_of(str(sources[1]))):
        assert decoder.read_at(source)[0] == motifind.Picture(f"{url}#c#2", 160, 120, label="Blatt 1")


def test_a_refresh_downloads_only_new_canvases_and_drops_only_withdrawn_ones(site, tmp_path):
    first, second = book(site, [0, 1]), book(site, [2], "/other.json")
    index, top = motifind.Index(tmp_path / "index"), site.publish("/top.json", collection(first, second))
    assert index.add(top) == Changes(added=3) and len(pictures_asked(site)) == 3
    book(site, [3, 0])
    site.files["/book.json"] = site.files["/book.json"].replace(b'["p0"]', b'["Title"]')
    del site.files["/other.json"]
    changes = index.add()
    assert (changes.added, changes.removed, [file.path for file in changes.skipped]) == (1, 1, [second])
    assert pictures_asked(site) == ["p3/full/160,"]
    assert [picture.label for picture in index.review().collection.ids] == ["Title", "p3", "p2"]
    assert finds_itself(index, f"{first}#urn:canvas:p3")
    site.publish("/top.json", collection(first))
    assert index.add() == Changes(removed=1, unchanged=2)
    site.files.clear()
    assert index.add().absent == (top,) and len(catalogued(index)) == 2
    assert index.remove(top).removed == 2


def test_a_canvas_that_fails_is_skipped_and_read_by_the_next_run(site, tmp_path):
    index, url = motifind.Index(tmp_path / "index"), book(site, range(3))
    site.script["/iiif/p1/full/160,/0/default.jpg"] += [(503, {})] * 9
    [skipped] = index.add(url).skipped
    assert skipped.path == f"{url}#urn:canvas:p1" and "503" in skipped.reason
    site.script.clear()
    assert index.add() == Changes(added=1, unchanged=2)


def test_only_http_and_https_are_followed(site, photos):
    assert "Only http" in reason(only(site, canvas("a", {"id": photos[0].as_uri(), "type": "Image"}, size=SMALL)))
    site.script["/moved.jpg"].append((302, {"Location": photos[0].as_uri()}))
    assert "Only http" in reason(only(site, canvas("a", {"id": f"{site.url}/moved.jpg", "type": "Image"}, size=SMALL)))
    (path := photos[0].with_name("m.json")).write_text(json.dumps(manifest()))
    assert "Only http" in gather(site.publish("/c.json", collection(str(path))))[1][0].reason


def test_nothing_leads_to_a_private_address_where_the_manifest_does_not_lie(site, neighbour, tmp_path):
    body = neighbour.image("a", clutter(0, SMALL))
    assert "private address" in reason(only(site, canvas("a", body)))
    site.script["/moved.jpg"].append((302, {"Location": body["id"]}))
    assert "private address" in reason(only(site, canvas("a", {"id": f"{site.url}/moved.jpg"}, size=SMALL)))
    assert "private address" in gather(site.publish("/c.json", collection(book(neighbour, [0]))))[1][0].reason
    (saved := tmp_path / "saved.json").write_text(json.dumps(manifest(canvas("a", body))))
    assert "private address" in reason(source_of(str(gather(saved)[0][0])))
    assert not neighbour.asked
    assert decoder.read_at(only(neighbour, canvas("a", body)))[0].width == 160


def test_which_addresses_are_public():
    """This only classifies text."""
    private = "127.0.0.1 10.0.0.1 169.254.0.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1"
    assert not any(map(http.is_public, private.split()))
    assert http.is_public("93.0.0.1") and http.is_public("::ffff:93.0.0.1") and http.is_public("2a00::1")


def test_documents_past_the_limits_are_refused_at_once(site, monkeypatch):
    url = site.publish("/all", {"@type": "sc:Collection", "first": f"{site.url}/page", "total": 3_000_000})
    assert "limit of 10,000 manifests" in gather(url)[1][0].reason and site.paths() == ["/all"]
    site.script["/huge.json"].append((200, {"Content-Length": 10**9}))
    assert "limit of 64,000,000 bytes" in gather(f"{site.url}/huge.json")[1][0].reason
    vast = only(site, canvas("a", site.image("a", clutter(0, SMALL)), size=(100_000, 100_000)))
    assert "the limit is" in reason(vast) and not pictures_asked(site)
    monkeypatch.setattr(presentation, "MAX_CANVASES", 1)
    assert "limit of 1 canvases" in gather(book(site, range(2)))[1][0].reason


@pytest.mark.parametrize("junk", [None, 7, "text", [[]], {}, [{"id": 1}], -1e999])
def test_any_value_in_any_place_gives_canvases_or_a_reason(site, junk):
    def spoiled(value):
        yield junk
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for inner in spoiled(value[key]):
                (copy := value.copy())[key] = inner
                yield copy

    outcomes = set()
    for document in spoiled(manifest(canvas("a", site.image("a", clutter(0, SMALL))))):
        try:
            outcomes.add(len(presentation.layouts(presentation.parsed(json.dumps(document).encode()))))
        except motifind.InputError:
            outcomes.add("refused")
    assert {1, "refused"} <= outcomes <= {0, 1, "refused"}
