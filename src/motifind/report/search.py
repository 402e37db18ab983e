"""The report of a search: each query beside its outlined hits."""

from collections.abc import Sequence
from typing import Any

from motifind import geometry
from motifind.report.page import Page
from motifind.results import Region, Skipped
from motifind.search.results import Answer

HITS, GUESSES = 300, 20  # shown for one query


def search_page(answers: Sequence[Answer], skipped: Sequence[Skipped], page: Page) -> str:
    """The HTML. A picture that several queries hit is stored once."""
    sections: list[dict[str, Any]] = [
        {
            "answer": answer,
            "outlines": [(None, Region(tuple(map(tuple, geometry.rectangle(*answer.box).tolist())), 0))]
            if answer.box
            else [],
            "confirmed": [hit for hit in answer.hits if hit.confirmed][: page.limit(HITS, 12)],
            "guesses": [hit for hit in answer.hits if not hit.confirmed][: page.limit(GUESSES, 4)],
            "total": sum(hit.confirmed for hit in answer.hits) + answer.cut,
        }
        for answer in answers[: page.limit(len(answers), 3)]
        if answer.picture
    ]
    shown = list(
        dict.fromkeys(
            p for s in sections for p in (s["answer"].picture, *(h.picture for h in s["confirmed"] + s["guesses"]))
        )
    )
    stored = page.runner.map(lambda n: page.picture(f"picture-{n}", page.load(shown[n])), range(len(shown)), "Drawing")
    return page.render(
        "search.html", shown, sections=sections, sources=dict(zip(shown, stored, strict=True)), skipped=skipped
    )
