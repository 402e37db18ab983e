"""The report of a discovery: each pattern as a row of aligned crops, each picture with its outlines and votes."""

from collections import defaultdict
from typing import Any

from motifind.arrays import Array
from motifind.export import pixels
from motifind.media.pyramid import Pyramid
from motifind.report.differences import difference
from motifind.report.page import Page
from motifind.results import Findings, Pattern, Picture

CROP_SIDE = 220
CROPS = 40  # shown for a pattern; the rest are still outlined in their pictures
PLAIN_PICTURES = 60  # a collection up to this size also shows its pictures without a pattern


def discovery_page(found: Findings, page: Page) -> str:
    """The HTML. Each picture is decoded once, for its figure and all its crops."""
    patterns, per_row = found.patterns[: page.limit(len(found.patterns), 10)], page.limit(CROPS, 8)
    placed: defaultdict[Picture, list[tuple[Pattern, int]]] = defaultdict(list)
    for pattern in patterns:
        for n, instance in enumerate(pattern.instances[: page.limit(len(pattern.instances), per_row)]):
            placed[instance.picture].append((pattern, n))
    everything = len(found.pictures) <= page.limit(PLAIN_PICTURES, 12)
    shown = [picture for picture in found.pictures if everything or picture in placed]
    crops: dict[tuple[int, int], dict[str, Any]] = {}
    copied: dict[tuple[int, int], Array] = {}

    def figure(number: int) -> dict[str, Any]:
        picture = shown[number]
        rgb, own = page.load(picture), placed.get(picture, [])
        pyramid = None if rgb is None else Pyramid(rgb)
        for pattern, n in (item for item in own if item[1] < per_row):
            size = pixels.crop_size(pattern.instances[0], CROP_SIDE)
            cut = None if pyramid is None else pixels.crop(pyramid, pattern.instances[n], size)
            crops[pattern.id, n] = {
                "source": page.picture(f"crop-{pattern.id}-{n}", cut),
                "size": size,
                "figure": number,
            }
            if cut is not None and pattern.instances[n].exact:
                copied[pattern.id, n] = cut
        heat = pixels.coloured(found.votes[picture]) if picture in found.votes else None
        return {
            "picture": picture,
            "source": page.picture(f"picture-{number}", rgb),
            "heat": page.picture(f"votes-{number}", heat),
            "outlines": [(pattern.id, pattern.instances[n]) for pattern, n in own],
        }

    figures = list(page.runner.map(figure, range(len(shown)), "Drawing"))
    for (number, n), cut in sorted(copied.items()):
        if n and (number, 0) in copied:
            crops[number, n]["difference"] = page.picture(
                f"difference-{number}-{n}", difference(copied[number, 0], cut)
            )
    return page.render(
        "discovery.html",
        found.pictures,
        found=found,
        patterns=patterns,
        per_row=per_row,
        crops=crops,
        figures=figures,
        skipped=found.skipped,
    )
