"""Compare plain words, visual phrases and spatially frequent items, as Gao et al. do in Figs. 5 and 6.

Pictures are ranked by the paper's score alone. A query that the filter leaves blank scores 0.
"""

from pathlib import Path

import numpy as np
from paper_suite import UNFILTERED, Suite, parser

import motifind
from motifind.arrays import Array
from motifind.execution.runner import running
from motifind.options import Rerank
from motifind.search.paper import PaperRanker, query_patches, word_file
from motifind.storage import snapshot

RECALLS = np.linspace(0, 1, 21)
COLOURS = {Rerank.NONE: "#777777", Rerank.PHRASES: "#e69f00", Rerank.SFI: "#0072b2"}


def measured(suite: Suite, index: Path, constants: motifind.WordConstants) -> dict[Rerank, Array]:
    """For each re-ranking, a row for each query: its standard AP, the paper's AP, then its precision-recall curve."""
    motifind.Index(index, method="paper", constants=constants, workers=1).add(suite.images)
    state, rows = snapshot.load(index), {rerank: [] for rerank in Rerank}
    with running(1) as runner:
        words = word_file(state, runner)
        for question in suite.questions(state):
            try:
                query = query_patches(words, question.cutout)
            except motifind.QueryError:
                query = None
            for rerank, own in rows.items():
                ranker = PaperRanker(rerank, motifind.RerankConstants())
                ranked = question.relevance(ranker.scored(words, query)[0] if query else np.zeros(len(state)))
                figures = question.average_precision(ranked), question.papers_precision(ranked)
                own.append([*figures, *question.curve(ranked, RECALLS)])
    return {rerank: np.array(own) for rerank, own in rows.items()}


def chart(curves: dict[str, dict[Rerank, Array]]) -> str:
    """An SVG with one panel of mean precision-recall curves for each suite."""
    side, pitch = 200, 270
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{pitch * len(curves)}" height="275"'
        ' font-family="sans-serif" font-size="12" text-anchor="middle"><rect width="100%" height="100%" fill="#fff"/>'
    ]
    for panel, (name, own) in enumerate(curves.items()):
        parts += [
            f'<g transform="translate({50 + pitch * panel} 30)"><text x="{side / 2}" y="-10">{name}</text>',
            f'<rect width="{side}" height="{side}" fill="none" stroke="#bbb"/>',
            f'<text x="{side / 2}" y="235">recall</text>',
            f'<text transform="translate(-32 {side / 2}) rotate(-90)">precision</text>',
        ]
        for tick in (0, 0.5, 1):
            parts.append(
                f'<text x="{side * tick}" y="216">{tick}</text><text x="-14" y="{204 - side * tick}">{tick}</text>'
            )
        for place, (rerank, precisions) in enumerate(own.items()):
            points = " ".join(f"{side * r:.0f},{side * (1 - p):.1f}" for r, p in zip(RECALLS, precisions, strict=True))
            parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[rerank]}" stroke-width="2"/>')
            parts.append(f'<text x="170" y="{46 - 15 * place}" fill="{COLOURS[rerank]}">{rerank}</text>')
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--indexes", type=Path, required=True, help="where indexes are kept between runs")
    arguments.add_argument("--unfiltered", action="store_true", help="keep every patch")
    arguments.add_argument("--chart", type=Path, help="write the precision-recall curves to this SVG file")
    given, curves = arguments.parse_args(), {}
    for suite in (Suite(file, given.pictures) for file in given.suites):
        kind, constants = ("unfiltered", UNFILTERED) if given.unfiltered else ("filtered", motifind.WordConstants())
        rows = measured(suite, given.indexes.resolve() / suite.name / kind, constants)
        for column, measure in enumerate(("standard AP", "paper's AP")):
            none, phrases, sfi = (rows[rerank][:, column] for rerank in Rerank)
            print(
                f"{suite.name} {measure}: none {none.mean():.3f}, phrases {phrases.mean():.3f}, sfi {sfi.mean():.3f};"
                f" sfi over phrases {100 * (sfi - phrases).mean():+.1f} points, {sfi.mean() / phrases.mean() - 1:+.1%};"
                f" sfi beats none on {(sfi > none).sum()} and loses on {(sfi < none).sum()} of {len(sfi)} queries"
            )
        curves[suite.name] = {rerank: own[:, 2:].mean(0) for rerank, own in rows.items()}
    if given.chart:
        given.chart.write_text(chart(curves))


if __name__ == "__main__":
    main()
