import struct

import numpy as np
import pytest
from PIL import Image
from scenes import clutter, paste, photo, save

import motifind
from motifind.media import decoder, limits

SIZE = (320, 240)
SLIDES = [clutter(n, (160, 120)) for n in range(3)]


def animation(path, frames, **options):
    return save(frames[0], path, save_all=True, append_images=[Image.fromarray(f) for f in frames[1:]], **options)


def shows(pixels, frame):
    return np.abs(pixels.astype(int) - frame).mean() < 10


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif"])
def test_each_slide_is_read_with_its_time_and_found_again(tmp_path, suffix):
    path = animation(tmp_path / f"a.{suffix}", SLIDES, duration=[700, 3000, 600], quality=95)
    read = list(decoder.read(path))
    assert [(p.time, p.until, p.shot) for p, _ in read] == [(0, 0.7, 1), (0.7, 3.7, 2), (3.7, 4.3, 3)]
    for (picture, pixels), slide in zip(read, SLIDES, strict=True):
        assert shows(pixels, slide) and np.array_equal(decoder.pixels_of(picture, path), pixels)
    assert decoder.read_at(path, time=3.69)[0].time == 0.7
    with pytest.raises(motifind.InputError, match=r"from 0 to 4\.3 s"):
        decoder.read_at(path, time=5)


def test_an_index_entry_without_a_time_is_still_the_first_frame(tmp_path):
    path = animation(tmp_path / "a.gif", SLIDES, duration=1000)
    assert shows(decoder.pixels_of(motifind.Picture(str(path), 160, 120), path), SLIDES[0])


def test_a_fallback_still_is_not_a_frame_and_no_duration_is_a_tenth_of_a_second(tmp_path):
    path = animation(tmp_path / "a.png", SLIDES, default_image=True, duration=0)
    assert shows(decoder.read_at(path)[1], SLIDES[1]) and shows(decoder.read_at(path, time=0.15)[1], SLIDES[2])


def test_a_pan_is_one_shot_and_no_pattern(tmp_path):
    wide = clutter(1, (400, 120))
    found = motifind.discover(animation(tmp_path / "a.webp", [wide[:, n : n + 160] for n in range(0, 90, 2)]))
    assert (len(found.pictures), found.patterns) == (3, ())


def test_a_spinning_sticker_is_not_a_pattern(tmp_path):
    frames = [np.full((200, 200, 3), 255, np.uint8) for _ in range(8)]
    for n, frame in enumerate(frames):
        paste(frame, photo("astronaut", 180), (100, 100), 45 * n)
    found = motifind.discover(animation(tmp_path / "a.gif", frames, duration=80))
    assert (len(found.pictures), found.patterns) == (1, ())


def test_a_later_frame_is_discovered_searched_and_exported(tmp_path):
    frames, still = [clutter(n, SIZE) for n in range(2)], clutter(2, SIZE)
    for scene in (frames[1], still):
        paste(scene, photo("astronaut"), (140, 120))
    path, query = animation(tmp_path / "in/a.png", frames, duration=1000), save(still, tmp_path / "in/b.png")
    with motifind.Index(tmp_path / "index") as index:
        index.add(tmp_path / "in")
        found = index.discover()
        assert {(h.image, h.picture.time) for h in index.search(query) if h.confirmed} >= {(str(path), 1)}
    assert found.patterns[0].spans == (motifind.Span(str(path), 1, 2),)
    [exported] = found.export("coco", tmp_path / "out").glob("images/*1000ms*")
    with Image.open(exported) as image:
        assert shows(np.asarray(image), frames[1])


def test_a_cut_off_animation_is_read_as_far_as_it_plays(tmp_path, caplog):
    path = animation(tmp_path / "a.gif", SLIDES, duration=1000)
    path.write_bytes(path.read_bytes()[:-2000])
    with caplog.at_level("INFO", "motifind"):
        assert [picture.time for picture, _ in decoder.read(path)] == [0, 1]
    assert "after 2.0 s" in caplog.text


def test_too_many_pixels_are_refused_before_they_are_drawn(tmp_path, monkeypatch):
    path = animation(tmp_path / "a.gif", SLIDES[:2])
    content, place = path.read_bytes(), b",\0\0\0\0" + struct.pack("<HH", 160, 120)
    before, _, after = content.rpartition(place)
    (growing := tmp_path / "b.gif").write_bytes(before + place[:5] + struct.pack("<HH", 60_000, 60_000) + after)
    with pytest.raises(motifind.InputError, match="limit of 600,000,000 pixels"):
        list(decoder.read(growing))
    monkeypatch.setattr(limits, "MAX_ANIMATION_PIXELS", 160 * 120)
    with pytest.raises(motifind.InputError, match="convert it to MP4"):
        list(decoder.read(path))
