"""Camera raw, JPEG XL and SVG; pyramids; oblong pixels; and files that are not on a disk."""

import base64
import io
from dataclasses import dataclass

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import clutter, save

import motifind
from motifind.media import decoder, images, limits
from motifind.media.sizes import size_within

SCENE = clutter(1, (320, 240))


def likeness(first, second):
    return np.corrcoef(first.ravel(), cv2.resize(second, first.shape[1::-1], interpolation=cv2.INTER_AREA).ravel())[
        0, 1
    ]


def dng(path, scene, orientation=1):
    """A Bayer mosaic of linear light, below a thumbnail."""
    light = ((scene / 255) ** 2.2 * 65535).astype(np.uint16)
    rows, columns = np.indices(scene.shape[:2])
    to_srgb = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
    camera = [
        (274, "H", 1, orientation),
        (50706, "B", 4, (1, 4, 0, 0)),
        (50708, "s", 0, "Test camera"),
        (50721, "2i", 9, [part for value in to_srgb for part in (round(value * 1e4), 10_000)]),
        (50728, "2I", 3, (1,) * 6),
    ]
    mosaic = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
    with tifffile.TiffWriter(path) as file:
        file.write(scene[::8, ::8], subfiletype=1, subifds=1, extratags=camera, metadata=None)
        file.write(light[rows, columns, rows % 2 + columns % 2], photometric="cfa", extratags=mosaic, metadata=None)
    return path


@pytest.mark.parametrize("name", ["a.dng", "misnamed.tif"])
def test_a_raw_file_is_developed_upright_at_any_size(tmp_path, name):
    path = dng(tmp_path / name, np.rot90(SCENE), orientation=6)
    for longest in (320, 160):
        picture, pixels = decoder.read_at(path, sizing=lambda *size, longest=longest: size_within(longest, *size))
        assert (picture.width, picture.height, pixels.shape[1]) == (320, 240, longest)
        assert likeness(pixels, SCENE) > 0.95


def test_a_raw_file_is_a_duplicate_of_its_jpeg(tmp_path):
    dng(tmp_path / "a.dng", SCENE)
    save(SCENE, tmp_path / "a.jpg")
    [pattern] = motifind.discover(tmp_path).patterns
    assert pattern.kind == "duplicate"
    assert [np.prod(np.ptp(instance.polygon, axis=0)) > 0.8 * 320 * 240 for instance in pattern.instances] == [True] * 2


@pytest.mark.parametrize("suffix", ["nef", "nrw", "pef", "srw", "3fr", "iiq"])
def test_a_raw_file_never_gives_its_thumbnail(tmp_path, suffix):
    Image.fromarray(SCENE).save(tmp_path / f"a.{suffix}", "TIFF", tiffinfo={254: 1})
    with pytest.raises(motifind.InputError, match="camera raw file is damaged"):
        motifind.discover(tmp_path)


def test_jpeg_xl_is_read_and_refused_by_its_header(tmp_path, monkeypatch):
    (path := tmp_path / "a.jxl").write_bytes(content := imagecodecs.jpegxl_encode(SCENE, lossless=True, effort=1))
    assert np.array_equal(decoder.read_at(path)[1], SCENE)
    path.write_bytes(content[:2000])
    with pytest.raises(motifind.InputError, match="cannot be read"):
        decoder.read_at(path)
    monkeypatch.setattr(images, "check_pixels", lambda *size: limits.check_pixels(*size, limit=100))
    with pytest.raises(motifind.InputError, match="320 x 240 pixels"):
        decoder.read_at(path)


def drawing(folder, attributes, body):
    namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    (path := folder / "a.svg").write_text(f"<?xml version='1.0'?><svg {namespaces} {attributes}>{body}</svg>")
    return decoder.read_at(path)


@pytest.mark.parametrize(
    ("attributes", "size"),
    [
        ('width="24" height="12"', (24, 12)),
        ('viewBox="0 0 24 12" width="100%"', (24, 12)),
        ('viewBox="0 0 24 12" height="1in"', (192, 96)),
        ('viewBox="0,0,24,12" width="2e6" height="1e6"', (2e6, 1e6)),
    ],
)
def test_an_svg_is_drawn_sharply_whatever_size_it_states(tmp_path, attributes, size):
    body = '<defs><rect id="a" width="12" height="12" fill="red"/></defs><use xlink:href="#a"/>'
    picture, pixels = drawing(tmp_path, attributes, body)
    assert (picture.width, picture.height) == size
    assert 1024 <= pixels.shape[1] < 1400
    middle = pixels.shape[1] // 2
    assert pixels[100, [middle - 2, middle + 2]].tolist() == [[255, 0, 0], [255, 255, 255]]


def test_an_svg_shows_its_own_pictures_and_no_other_file(tmp_path, monkeypatch):
    other = save(SCENE, tmp_path / "other.png")
    monkeypatch.chdir(tmp_path)

    def showing(target):
        return drawing(tmp_path, 'width="320" height="240"', f'<image width="320" height="240" href="{target}"/>')[1]

    assert likeness(SCENE, showing(f"data:image/png;base64,{base64.b64encode(other.read_bytes()).decode()}")) > 0.95
    assert showing(other).min() == showing(other.name).min() == 255


@pytest.mark.parametrize("text", ["<svg", "<html><svg/></html>", "<svg>" + "<g>" * 3000 + "</g>" * 3000 + "</svg>"])
def test_a_broken_svg_gives_a_reason(tmp_path, text):
    (tmp_path / "a.svg").write_text(text)
    with pytest.raises(motifind.InputError):
        decoder.read_at(tmp_path / "a.svg")


@pytest.mark.parametrize("steps", [(1, 2, 4), (4, 1), (1, 4, 2)])
def test_the_levels_of_a_tiff_are_one_picture_and_smaller_pages_are_not(tmp_path, steps):
    other = clutter(2, (160, 120))
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        for page in (*(np.asarray(Image.fromarray(SCENE).reduce(step)) for step in steps), other):
            file.write(page, metadata=None)
    read = list(decoder.read(path))
    assert [picture.page for picture, _ in read] == [steps.index(1) + 1, len(steps) + 1]
    for (picture, pixels), page in zip(read, (SCENE, other), strict=True):
        assert np.array_equal(pixels, page) and np.array_equal(decoder.pixels_of(picture, path), page)


def test_a_smaller_page_that_is_only_as_faint_as_its_neighbour_is_kept(tmp_path):
    first, second = (Image.fromarray(100 + clutter(seed, (320, 240)) // 8) for seed in (1, 2))
    first.save(path := tmp_path / "a.tif", save_all=True, append_images=[second.reduce(2)])
    assert [picture.page for picture, _ in decoder.read(path)] == [1, 2]


def test_a_pyramid_has_no_page_number_but_its_levels_can_be_asked_for(tmp_path):
    path = save(SCENE, tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(SCENE).reduce(2)])
    assert [picture.page for picture, _ in decoder.read(path)] == [None]
    assert decoder.read_at(path, page=2)[0].width == 160


@pytest.mark.parametrize(("suffix", "orientation"), [("tif", 1), ("tif", 6), ("png", 1), ("png", 6)])
def test_oblong_pixels_are_made_square(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    stored = (SCENE if orientation == 1 else np.rot90(SCENE))[::2]
    picture, pixels = decoder.read_at(save(stored, tmp_path / f"a.{suffix}", dpi=(200, 100), exif=exif))
    assert (picture.width, picture.height, pixels.shape) == (320, 240, SCENE.shape)
    assert likeness(pixels, SCENE) > 0.9


@pytest.mark.parametrize(("suffix", "dpi"), [("jpg", (200, 100)), ("tif", (300, 1)), ("tif", (300, 299))])
def test_a_doubtful_resolution_changes_no_shape(tmp_path, suffix, dpi):
    assert decoder.read_at(save(SCENE, tmp_path / f"a.{suffix}", dpi=dpi))[1].shape == SCENE.shape


@dataclass
class Held:
    content: bytes
    suffix: str

    def open(self, mode):
        return io.BytesIO(self.content)


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".pdf", ".tga", ".gif"])
def test_anything_that_opens_like_a_path_is_read(tmp_path, suffix):
    path = save(SCENE, tmp_path / f"a{suffix}")
    [(picture, pixels)] = decoder.read(held := Held(path.read_bytes(), suffix))
    assert picture.image == str(held)
    assert np.array_equal(pixels, decoder.pixels_of(picture, path))
