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
    sections = [_section(answer, page) for answer in answers[: page.limit(len(answers), 3)] if answer.picture]
    items = (item for section in sections for item in (section["answer"], *section["confirmed"], *section["guesses"]))
    shown = list(dict.fromkeys(item.picture for item in items))
    stored = page.runner.map(lambda n: page.picture(f"picture-{n}", page.load(shown[n])), range(len(shown)), "Drawing")
    return page.render(
        "search.html", shown, sections=sections, sources=dict(zip(shown, stored, strict=True)), skipped=skipped
    )


def _section(answer: Answer, page: Page) -> dict[str, Any]:
    confirmed, guesses = ([hit for hit in answer.hits if hit.confirmed is wanted] for wanted in (True, False))
    boxes = [geometry.rectangle(*answer.box).tolist()] if answer.box else []
    return {
        "answer": answer,
        "outlines": [(None, Region(tuple(map(tuple, corners)), 0)) for corners in boxes],
        "confirmed": confirmed[: page.limit(HITS, 12)],
        "guesses": guesses[: page.limit(GUESSES, 4)],
        "total": len(confirmed) + answer.cut,
    }
