"""A small folder with two patterns, for the tests of review and of the app."""

import os

import numpy as np
from PIL import ExifTags, Image
from scenes import clutter, paste, photo, save

TURNED = "turned.jpg"
MARKED_UP = "&lt;b&gt; é.png" if os.name == "nt" else "<img src=x onerror=document.title=1> é.png"
PLACES = {
    "a.png": {"astronaut": (120, 110), "coffee": (350, 260)},
    "b.png": {"astronaut": (330, 130)},
    "c.png": {"coffee": (140, 230)},
    MARKED_UP: {"coffee": (300, 120)},
    TURNED: {"astronaut": (370, 250)},
}
ASTRONAUT_IN_A, ASTRONAUT_IN_TURNED = (55, 45, 185, 175), (305, 185, 435, 315)


def scene(seed, **centres):
    canvas = clutter(seed)
    for name, centre in centres.items():
        paste(canvas, photo(name, 130 if name == "astronaut" else 170), centre)
    return canvas


def album(folder):
    """Five pictures of 480 x 360. One is stored on its side, with the EXIF orientation that rights it."""
    for seed, (name, centres) in enumerate(PLACES.items()):
        if name == TURNED:
            exif = Image.Exif()
            exif[ExifTags.Base.Orientation] = 6
            save(np.rot90(scene(seed, **centres)).copy(), folder / name, exif=exif, quality=95)
        else:
            save(scene(seed, **centres), folder / name)
    return folder


def showing(patterns, name):
    """The one pattern with an instance in the file of this name."""
    [pattern] = [p for p in patterns if any(i.image.endswith(os.sep + name) for i in p.instances)]
    return pattern
