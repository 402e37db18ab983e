"""The report of an inspection: each picture with its outlines, beside the same picture under its heat map."""

from typing import Any

from motifind.export import pixels
from motifind.irregularity.results import Inspections, Verdict
from motifind.report.page import Page, counted

FIGURES = 60  # pictures are drawn down to this rank, and beyond it only if they are marked
HOTTEST = 1.5  # thresholds: the heat that the palest colour stands for, in every picture


def tally(found: Inspections) -> str:
    """How many pictures got each verdict."""
    counts = ((len(found.having(verdict)), verdict) for verdict in Verdict)
    return f"{counted(len(found.images), 'picture')}: {', '.join(f'{n:,} {verdict}' for n, verdict in counts if n)}"


def irregularity_page(found: Inspections, references: int, page: Page) -> str:
    """The HTML. The judged pictures that are not drawn are listed."""
    judged = [image for image in found.images if not image.reason]
    drawn = page.limit(max(FIGURES, len(found.having(Verdict.IRREGULAR))), 6)

    def figure(rank: int) -> dict[str, Any]:
        image = judged[rank]
        return {
            "image": image,
            "source": page.picture(f"picture-{rank + 1}", page.load(image.picture)),
            "heat": page.picture(f"heat-{rank + 1}", pixels.coloured(image.heat, HOTTEST)),
            "outlines": [(None, region) for region in image.regions],
        }

    return page.render(
        "irregularity.html",
        found.pictures,
        references=references,
        tally=tally(found),
        figures=list(page.runner.map(figure, range(len(judged[:drawn])), "Drawing")),
        listed=judged[drawn : page.limit(len(judged), drawn + 20)],
        unjudged=found.having(Verdict.NOT_JUDGED),
        skipped=found.skipped,
    )
