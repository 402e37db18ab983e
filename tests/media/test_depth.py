"""Deep samples and colour profiles."""

import struct

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from scenes import clutter, save

from motifind.media import decoder, depth

SCENE = clutter(1, (160, 120))
GREY = SCENE[..., 1]


def error(path, expected=SCENE):
    return np.abs(decoder.read_at(path)[1] - np.atleast_3d(expected).astype(int)).mean()


def psd(samples):
    head = b"8BPS" + struct.pack(">H6xHIIHH", 1, 3, *samples.shape[:2], 8 * samples.itemsize, 3)
    return head + bytes(14) + np.moveaxis(samples, 2, 0).astype(samples.dtype.newbyteorder(">")).tobytes()


def opaque(samples):
    return np.dstack([samples, np.full_like(samples[..., 0], 65535)])


WRITERS = {
    "png": lambda path, samples: path.write_bytes(imagecodecs.png_encode(samples)),
    "alpha.png": lambda path, samples: path.write_bytes(imagecodecs.png_encode(opaque(samples))),
    "ppm": lambda path, samples: cv2.imwrite(str(path), samples[..., ::-1]),
    "jp2": lambda path, samples: path.write_bytes(imagecodecs.jpeg2k_encode(samples, level=0)),
    "jxl": lambda path, samples: path.write_bytes(imagecodecs.jpegxl_encode(samples, lossless=True, effort=1)),
    "psd": lambda path, samples: path.write_bytes(psd(samples)),
    "tif": lambda path, samples: tifffile.imwrite(path, samples, compression="lzw"),
    "alpha.tif": lambda path, samples: tifffile.imwrite(path, opaque(samples), extrasamples=["unassalpha"]),
    "planes.tif": lambda path, samples: tifffile.imwrite(
        path, np.moveaxis(samples, 2, 0), photometric="rgb", planarconfig="separate"
    ),
}


@pytest.mark.parametrize("gain", [4, 16, 257])
@pytest.mark.parametrize("suffix", WRITERS)
def test_any_depth_in_a_16_bit_format_looks_right_despite_a_hot_pixel(tmp_path, suffix, gain):
    samples = SCENE.astype(np.uint16) * gain
    samples[0, 0] = 65535
    WRITERS[suffix](path := tmp_path / f"a.{suffix}", samples)
    assert error(path) < 1.5


@pytest.mark.parametrize("outlier", [1.02, 1e9, -9999, np.nan, np.inf])
@pytest.mark.parametrize("picture", [SCENE, GREY], ids=["colour", "grey"])
def test_floats_with_outliers_look_right(tmp_path, picture, outlier):
    samples = picture / np.float32(255)
    samples[0, :5] = outlier
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="rgb" if picture is SCENE else None)
    assert error(tmp_path / "a.tif", picture) < 0.5


def test_a_dark_picture_keeps_its_highlights_and_a_sparse_one_its_marks():
    dim = GREY.astype(np.uint16) * 128
    dim[0, :5] = 65535
    assert np.abs(depth.levels(dim)[1:] - GREY[1:] / 2).max() <= 1
    sparse = np.full((100, 100), 4000, np.uint16)
    sparse[5, 5] = 0
    assert depth.levels(sparse)[5, 4:7].tolist() == [249, 0, 249]


def test_a_tiff_of_10_packed_bits_is_read(tmp_path):
    bits = np.unpackbits((GREY.astype(np.uint16) * 4).astype(">u2").view(np.uint8).reshape(-1, 2), axis=1)
    packed = np.packbits(bits[:, 6:]).reshape(len(GREY), -1)
    tifffile.imwrite(path := tmp_path / "a.tif", packed, metadata=None)
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["ImageWidth"].overwrite(GREY.shape[1])
        file.pages[0].tags["BitsPerSample"].overwrite(10)
    assert error(path, GREY) < 1


@pytest.mark.parametrize("gain", [np.uint8(1), np.uint16(257)])
def test_a_tiff_of_cmyk_and_alpha_is_read(tmp_path, gain):
    alpha = np.full_like(GREY, 255)
    alpha[:40] = 0
    samples = np.dstack([255 - SCENE, np.zeros_like(GREY), alpha]) * gain
    options = {"photometric": "separated", "planarconfig": "contig", "extrasamples": ["unassalpha"]}
    tifffile.imwrite(tmp_path / "a.tif", samples, **options)
    assert error(tmp_path / "a.tif", np.where(alpha[..., None], SCENE, 255)) < 0.5


def test_deep_tiffs_heed_white_is_zero_and_orientation(tmp_path):
    samples = 65535 - np.rot90(GREY).astype(np.uint16) * 257
    tifffile.imwrite(tmp_path / "a.tif", samples, photometric="miniswhite", extratags=[(274, "H", 1, 6)])
    assert error(tmp_path / "a.tif", GREY) == 0


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_a_colour_profile_is_applied(tmp_path, suffix):
    wide = imagecodecs.cms_profile("adobergb")
    stored = imagecodecs.cms_transform(
        SCENE, imagecodecs.cms_profile("srgb"), wide, colorspace="rgb", outcolorspace="rgb"
    )
    options = {"quality": 100, "subsampling": 0} if suffix == "jpg" else {"lossless": True}
    assert error(save(stored, tmp_path / f"a.{suffix}", icc_profile=wide, **options)) < 1.5
    assert error(save(stored, tmp_path / f"b.{suffix}", **options)) > 3


def test_a_grey_profile_is_applied_and_an_unusable_one_is_not(tmp_path):
    linear = imagecodecs.cms_profile("gray", gamma=1.0)
    middle = np.full((8, 8), 55, np.uint8)  # of the light, which sRGB codes as 128
    assert error(save(middle, tmp_path / "a.png", icc_profile=linear), np.full((8, 8), 128)) <= 1
    for profile in (linear, b"junk" * 50):
        Image.fromarray(SCENE).save(tmp_path / "b.png", icc_profile=profile)
        assert error(tmp_path / "b.png") == 0
