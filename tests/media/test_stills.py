import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image
from scenes import clutter, iou, paste, photo, save

import motifind
from motifind.media import decoder, limits

SCENE = clutter(1, (320, 240))


def error(first, second):
    return np.abs(first.astype(int) - second).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "gif", "bmp", "avif", "jp2", "heic"])
def test_every_format_is_read_whatever_its_name(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    pillow_heif.from_pillow(Image.fromarray(SCENE)).save(path) if suffix == "heic" else save(SCENE, path)
    [(picture, pixels)] = decoder.read(path.rename(tmp_path / "misnamed.jpg"))
    assert (picture.width, picture.height, picture.page) == (320, 240, None)
    assert error(pixels, SCENE) < 8


@pytest.mark.parametrize("suffix", ["jpg", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied(tmp_path, orientation, suffix):
    across = SCENE.swapaxes(0, 1)
    stored = [view for base in (SCENE, across) for view in (base, base[:, ::-1], base[::-1, ::-1], base[::-1])]
    exif = Image.Exif()
    exif[274] = orientation
    path = save(stored[[0, 1, 2, 3, 4, 7, 6, 5][orientation - 1]], tmp_path / f"a.{suffix}", exif=exif)
    [(picture, pixels)] = decoder.read(path)
    assert (picture.width, picture.height) == (320, 240)
    assert error(pixels, SCENE) < 6


def test_every_depth_shows_and_matches(tmp_path):
    grey = np.where(cv2.cvtColor(SCENE, cv2.COLOR_RGB2GRAY) > 128, 255, 0).astype(np.uint8)
    image, deep = Image.fromarray(grey), grey.astype(np.uint16)
    save(grey, tmp_path / "8.png")
    save(deep * 257, tmp_path / "16.png")
    save(deep * 16, tmp_path / "12.tif")
    save(grey / np.float32(255), tmp_path / "float.tif")
    cv2.imwrite(str(tmp_path / "12-colour.tif"), np.dstack([deep * 16] * 3))
    image.convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    image.convert("P").save(tmp_path / "palette.png")
    image.convert("1").save(tmp_path / "fax.tif", compression="group4")
    for path in tmp_path.iterdir():
        assert error(decoder.read_at(path)[1], grey[..., None]) < 3, path
    assert len({instance.image for instance in motifind.discover(tmp_path).patterns[0].instances}) == 8


@pytest.mark.parametrize("ink", [0, 255])
def test_art_in_the_alpha_channel_equals_its_flattened_copy(tmp_path, ink):
    alpha = SCENE[..., 0]
    path = save(np.dstack([np.full_like(SCENE, ink), alpha]), tmp_path / "a.png")
    assert error(decoder.read_at(path)[1], (alpha if ink else 255 - alpha)[..., None]) < 1


def test_tiff_pages_are_numbered_limited_and_found_again(tmp_path, monkeypatch):
    pages, path = [clutter(n, (100 + 20 * n, 80)) for n in range(3)], tmp_path / "a.tif"
    save(pages[0], path, save_all=True, append_images=[Image.fromarray(page) for page in pages[1:]])
    read = list(decoder.read(path))
    assert [picture.page for picture, _ in read] == [1, 2, 3]
    for (picture, pixels), page in zip(read, pages, strict=True):
        assert np.array_equal(pixels, page) and np.array_equal(decoder.pixels_of(picture, path), page)
    for place, message in [({"page": 4}, "from 1 to 3"), ({"page": 0}, "no page 0"), ({"time": 1}, "not a video")]:
        with pytest.raises(motifind.InputError, match=message):
            decoder.read_at(path, **place)
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(motifind.InputError, match="limit of 2 pages"):
        next(decoder.read(path))


@pytest.mark.posix
def test_a_messy_folder_is_read_once_with_reasons(tmp_path):
    good = save(SCENE, tmp_path / "good.jpg")
    header = b"IHDR" + struct.pack(">IIBBBBB", 100_000, 100_000, 8, 2, 0, 0, 0)
    huge = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    bad = {
        "half.jpg": (good.read_bytes()[:4000], "truncated"),
        "empty.png": (b"", "empty"),
        "huge.png": (huge, "limit of 600,000,000 pixels"),
        "a.jxl": (b"\xff\x0a" + bytes(4), "JPEG XL"),
        "a.nef": (b"II*\0" + bytes(40), "camera raw"),
        "a.tif": (b"II*\0" + bytes(40), "TIFF"),
        "a.pdf": (b"%PDF-1.4 and no more", "damaged"),
        "a.mp4": (b"\0\0\0\x10ftypisom" + bytes(40), "damaged"),
    }
    for name, (content, _) in bad.items():
        (tmp_path / name).write_bytes(content)
    for name in (".DS_Store", "._good.jpg", "Thumbs.db", "good.xmp"):
        (tmp_path / name).write_bytes(b"junk")
    for name, target in {"gone.jpg": "nowhere", "loop": ".", "again.jpg": "good.jpg"}.items():
        (tmp_path / name).symlink_to(target)
    motifind.discover(good).save(tmp_path / "report", export="coco,masks")
    found = motifind.discover([tmp_path, good, good])
    assert [picture.image for picture in found.pictures] == [str(good)]
    reasons = {file.path.removeprefix(f"{tmp_path}/"): file.reason for file in found.skipped}
    assert reasons.keys() == {*bad, "gone.jpg"}
    assert all(cause in reasons[name] for name, (_, cause) in bad.items()), reasons


@pytest.mark.parametrize(("size", "side"), [((2480, 3508), 150), ((12_000, 9_000), 300)])
def test_large_scans_keep_their_small_marks_also_through_an_index(tmp_path, size, side):
    rng, truth = np.random.default_rng(0), {}
    for n in range(2):
        page = np.full((size[1], size[0], 3), 240, np.uint8)
        for y in range(300, size[1] // 2, side):
            words = "".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz    "), 90))
            cv2.putText(page, words, (200, y), cv2.FONT_HERSHEY_COMPLEX, side / 120, (20, 20, 20), 2)
        x, y = size[0] // 4 * (n + 1), size[1] * 3 // 4
        corners = paste(page[y : y + 2 * side, x : x + 2 * side], photo("astronaut", side), (side, side), 8 * n)
        truth[str(save(page, tmp_path / f"{n}.jpg"))] = corners + np.array([x, y])

    def are_the_marks(instances):
        return len(instances) == 2 and all(iou(i.polygon, truth[i.image]) > 0.5 for i in instances)

    assert any(are_the_marks(pattern.instances) for pattern in motifind.discover(tmp_path).patterns)
    with motifind.Index(tmp_path / "index") as index:
        index.add(truth)
        assert any(are_the_marks(pattern.instances) for pattern in index.discover().patterns)
        query, corners = next(iter(truth.items()))
        for found in (index.search(query, (*corners.min(0), *corners.max(0))), index.search(photo("astronaut", 256))):
            assert are_the_marks([instance for hit in found for instance in hit.instances])
