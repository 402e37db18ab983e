"""Sound pixels are read whatever surrounds them, and only a file's own faults are put down to it."""

import io
import zlib

import av
import numpy as np
import pytest
from PIL import Image, PngImagePlugin
from scenes import clutter, save

import motifind
from motifind.media import decoder, images

SCENE = clutter(1, (320, 240))
JUNK = np.random.default_rng(0).bytes(50_000)


def encoded(kind, pixels=SCENE, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def shown(folder, content):
    (path := folder / "a.jpg").write_bytes(content)
    [(picture, pixels)] = decoder.read(path)
    assert np.array_equal(decoder.pixels_of(picture, path), pixels)
    return pixels


def sideways():
    exif = Image.Exif()
    exif[274] = 6
    return {"pixels": np.rot90(SCENE), "exif": exif}


def chunk(name, body, checksum=None):
    return len(body).to_bytes(4) + name + body + (checksum or zlib.crc32(name + body)).to_bytes(4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_a_malformed_exif_block_is_passed_over(tmp_path, kind):
    exif = Image.Exif()
    exif[271] = "Maker"
    content = encoded(kind, exif=exif)
    assert content.count(b"MM\0*") == 1
    assert np.array_equal(shown(tmp_path, content.replace(b"MM\0*", b"what")), shown(tmp_path, content))


@pytest.mark.parametrize("body", [b"\xe0JFIF\0", b"\xe2ICC_PROFILE\0", b"\xe2MPF\0junk", b"\xedPhotoshop 3.0\08BIM"])
def test_a_jpeg_with_a_stunted_segment_is_read_upright(tmp_path, body):
    content = encoded("JPEG", **sideways())
    odd = content[:2] + b"\xff" + body[:1] + (len(body) + 1).to_bytes(2) + body[1:] + content[2:]
    assert np.array_equal(shown(tmp_path, odd), shown(tmp_path, content))


@pytest.mark.parametrize("at", [33, -12])
@pytest.mark.parametrize(
    "odd",
    [
        chunk(b"zTXt", b"history\0\0" + zlib.compress(bytes(2 * PngImagePlugin.MAX_TEXT_CHUNK))),
        chunk(b"iCCP", b"profile\0\0" + zlib.compress(bytes(2 * PngImagePlugin.MAX_TEXT_CHUNK))),
        chunk(b"tEXt", b"title\0edited by hand", checksum=1),
        chunk(b"pHYs", b"\0"),
    ],
    ids=["text", "profile", "checksum", "stunted"],
)
def test_a_png_with_a_huge_or_broken_chunk_is_read_upright(tmp_path, odd, at):
    content = encoded("PNG", **sideways())
    assert np.array_equal(shown(tmp_path, content[:at] + odd + content[at:]), SCENE)


@pytest.mark.parametrize("trailer", [b"", bytes(4) + JUNK], ids=["bare", "trailer"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, sideways()], ids=repr)
def test_a_jpeg_needs_no_end_marker_but_needs_its_pixels(tmp_path, options, trailer):
    content = encoded("JPEG", **options)
    assert np.array_equal(shown(tmp_path, content[:-2] + trailer), shown(tmp_path, content))
    if "progressive" not in options:
        with pytest.raises(motifind.InputError, match="It cannot be read"):
            shown(tmp_path, content[: len(content) * 4 // 5])


@pytest.mark.parametrize(("kind", "end"), [("PNG", 12), ("GIF", 1)])
def test_other_formats_need_no_end_marker_either(tmp_path, kind, end):
    content = encoded(kind)
    assert np.array_equal(shown(tmp_path, content[:-end]), shown(tmp_path, content))
    with pytest.raises(motifind.InputError):
        shown(tmp_path, content[: len(content) // 2])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "GIF", "WEBP", "BMP", "JPEG2000", "PDF"])
def test_random_damage_gives_a_picture_or_a_reason(tmp_path, kind):
    rng, content, refused = np.random.default_rng(0), encoded(kind, SCENE[:24, :32]), 0
    for _ in range(30):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(0, min(len(damaged), 200), 3)] = rng.integers(0, 32, 3)
        (tmp_path / "a").write_bytes(damaged[: rng.choice([len(damaged), len(damaged) // 2])].tobytes())
        try:
            assert decoder.read_at(tmp_path / "a")[1].shape[2] == 3
        except motifind.InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("owner", "call", "content"),
    [
        (images, "is_page", encoded("PNG", np.zeros((1500, 2000), np.uint8))),
        (Image, "open", encoded("PNG")),
        (av, "open", b"\0\0\0\x10ftypisom" + bytes(40)),
    ],
    ids=["ours", "Pillow", "PyAV"],
)
def test_a_wrong_call_is_not_the_fault_of_the_file(tmp_path, monkeypatch, owner, call, content):
    save(SCENE, tmp_path / "sound.bmp")
    (tmp_path / "a.jpg").write_bytes(content)
    monkeypatch.setattr(owner, call, lambda: None)
    with pytest.raises(TypeError, match=r"fault in motifind.*a\.jpg"):
        motifind.discover(tmp_path)
