from fractions import Fraction

import av
import numpy as np
import pytest
from scenes import clutter, paste, photo

import motifind
from motifind.media import decoder, limits

SIZE = (320, 240)


def film(path, frames, rate=10, times=None, codec="libx264", turn=0):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, width=SIZE[0], height=SIZE[1], bit_rate=2_000_000)
        stream.cctx.gop_size = 25
        if times:
            stream.cctx.time_base = Fraction(1, 1000)
        if turn:
            stream.set_display_rotation(turn)
        for n, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels))
            frame.pts = round(1000 * times[n]) if times else n
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def pan(seed, count, step=2):
    wide = clutter(seed, (SIZE[0] + step * count, SIZE[1]))
    return [wide[:, step * n : step * n + SIZE[0]] for n in range(count)]


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_keyframes_follow_the_shots_and_are_found_again(tmp_path, suffix):
    path = film(tmp_path / f"a.{suffix}", pan(1, 75) + pan(2, 25, 12) + pan(3, 25), 25)
    read = list(decoder.read(path))
    assert [picture.shot for picture, _ in read] == [1, 1, 2, 3]
    assert [picture.time for picture, _ in read] == pytest.approx([0, 2, 3, 4], abs=0.25)
    for picture, pixels in read:
        assert np.array_equal(decoder.pixels_of(picture, path), pixels)
        assert np.array_equal(decoder.read_at(path, time=picture.time)[1], pixels)


@pytest.mark.parametrize("turn", [90, 180, -90])
def test_a_changing_rate_and_a_rotation_give_the_indexed_frame_upright(tmp_path, turn):
    frames, times = [clutter(n, SIZE) for n in range(4)], [0, 0.7, 5, 5.9]
    path = film(tmp_path / "a.mp4", frames, times=times, turn=turn)
    for (picture, pixels), frame, time in zip(decoder.read(path), frames, times, strict=True):
        assert (picture.time, picture.height, picture.width) == (time, *pixels.shape[:2])
        assert np.abs(pixels.astype(int) - np.rot90(frame, turn // 90)).mean() < 8
        assert np.array_equal(decoder.pixels_of(picture, path), pixels)
    assert decoder.read_at(path, time=4.9)[0].time == 0.7


def test_missing_moments_and_overlong_videos_are_refused(tmp_path, monkeypatch):
    path = film(tmp_path / "a.mp4", pan(1, 10))
    for time in (-1, 1.5, 99, float("nan")):
        with pytest.raises(motifind.InputError, match="from 0 to 1 s"):
            decoder.read_at(path, time=time)
    with pytest.raises(motifind.InputError, match="no pages"):
        decoder.read_at(path, page=1)
    monkeypatch.setattr(limits, "MAX_FRAMES", 9)
    with pytest.raises(motifind.InputError, match="limit of 9 frames"):
        decoder.read_at(path)


def test_a_minute_long_shot_is_not_a_pattern(tmp_path):
    found = motifind.discover(film(tmp_path / "a.mp4", pan(1, 120, 4), 2))
    assert (len(found.pictures), found.patterns) == (30, ())


def test_a_pattern_lists_its_spans(tmp_path):
    scenes = [clutter(n, SIZE) for n in range(4)]
    for n in (0, 1, 3):
        paste(scenes[n], photo("astronaut"), (110 + 30 * n, 120))
    path = film(tmp_path / "a.mp4", [scene for scene in scenes for _ in range(10)])
    found = motifind.discover(path)
    spans = [{"image": str(path), "start": start, "end": end} for start, end in [(0, 2), (3, 4)]]
    assert found.to_dict()["patterns"][0]["spans"] == spans
    assert "0:03.0 to 0:04.0" in found.save(tmp_path / "out", export="coco").read_text()
    assert len(list((tmp_path / "out/export/images").iterdir())) == 4


def test_cut_off_and_joined_recordings_are_named(tmp_path, caplog):
    cut, joined = (film(tmp_path / name, pan(1, 80)) for name in ("a.mkv", "a.ts"))
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    joined.write_bytes(joined.read_bytes() * 2)
    with caplog.at_level("INFO", "motifind"):
        assert 2 < list(decoder.read(cut))[-1][0].until < 6
    assert "of 8.0 s" in caplog.text
    with pytest.raises(motifind.InputError, match="joined recordings"):
        list(decoder.read(joined))


@pytest.mark.parametrize("matrix", [8, 10, 14], ids=["YCgCo", "BT.2020-CL", "ICtCp"])
def test_rare_colour_matrices_are_read(tmp_path, matrix):
    scene = clutter(1, SIZE)
    ycgco = [[0.25, 0.5, 0.25], [-0.25, 0.5, -0.25], [0.5, 0, -0.5]]
    bt2020 = [[0.2627, 0.678, 0.0593], [-0.1396, -0.3604, 0.5], [0.5, -0.4598, -0.0402]]
    planes = scene @ np.transpose(ycgco if matrix == 8 else bt2020) * (219, 224, 224) / 255 + (16, 128, 128)
    with av.open(path := tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("ffv1", 10, width=SIZE[0], height=SIZE[1])
        stream.cctx.pix_fmt, stream.cctx.colorspace = "yuv444p", matrix
        frame = av.VideoFrame.from_ndarray(np.moveaxis(planes.round().astype(np.uint8), 2, 0).copy(), "yuv444p")
        frame.colorspace = matrix
        container.mux(stream.encode(frame) + stream.encode())
    assert np.abs(decoder.read_at(path)[1].astype(int) - scene).mean() < 2


def test_the_length_counts_a_blank_ending(tmp_path):
    path = film(tmp_path / "a.mp4", pan(1, 5) + [np.zeros((240, 320, 3), np.uint8)] * 5)
    assert (decoder.read_at(path)[0].until, decoder.seconds(path)) == (0.5, 1)
