"""What recurs inside one picture."""

import numpy as np
from scenes import clutter, paste, photo, save

import motifind


def test_a_symmetric_picture_is_not_a_copy_of_its_whole_self():
    half = clutter(0, (240, 360))
    for pattern in motifind.discover(np.hstack([half, half[:, ::-1]])).patterns:
        assert sum(i.box[2] - i.box[0] > 340 for i in pattern.instances) < 2


def test_every_instance_lies_in_the_picture_also_where_one_is_a_negative(tmp_path):
    picture, plain = clutter(1, (640, 360)), photo("astronaut")
    for layer, centre in (plain, (110, 110)), (plain, (320, 250)), (255 - plain, (520, 110)):
        paste(picture, layer, centre)
    found = motifind.discover(path := save(picture, tmp_path / "figure.png"))
    [pattern] = found.patterns
    assert len(pattern.instances) >= 2 and {i.image for i in pattern.instances} == {str(path)}
    assert "can no longer be read" not in found.save(tmp_path / "out").read_text()
