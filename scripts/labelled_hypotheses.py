"""The evidence for the hypotheses that discovery and search raise in a labelled suite, and which of them are right.

The labels stand in for the model, so that what is gathered does not depend on an earlier fit.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from motifind import geometry
from motifind.discovery.growth import is_overlay
from motifind.discovery.pairs import Pair, proposals, seeds_of
from motifind.discovery.pipeline import SMALL_SET
from motifind.execution.runner import SERIAL, running
from motifind.features.selection import DEFAULT, Features
from motifind.grouping.motifs import Member, Motif
from motifind.hypotheses.keypoints import support_of
from motifind.hypotheses.regions import Hypothesis, Region
from motifind.hypotheses.views import View, view_of
from motifind.locating.locate import Located, locate
from motifind.locating.retrievers import Retriever
from motifind.locating.sweeping import sweep, sweep_crowds, template_of
from motifind.media.cache import PixelCache
from motifind.media.reading import each_picture
from motifind.media.sources import InMemory
from motifind.retrieval.inverted import InvertedFile
from motifind.verification.model import Model

Samples = dict[str, np.ndarray]
Truth = dict[View, list[tuple[str | None, np.ndarray]]]

MOST = 4000  # hypotheses of a suite, about
STRAY = "stray "  # starts the label of a region that is no pattern, and is followed by that of any mark that it lies in
TRUE_PART = 8.0  # the strength from which a seed between different marks is taken for a part that they truly share
RIGHT, WRONG = 0.3, 0.1  # intersection over union with a true instance. A hypothesis between the two is left out
LATER = "windows", "correlation", "extent", "hole", "lead"


@dataclass(frozen=True)
class Oracle(Model):
    """Answers by the labels, and notes the evidence."""

    truth: Truth = field(default_factory=dict)
    complete: bool = True
    source: View | None = None
    label: str | None = None
    rows: dict[Hypothesis, dict[str, float]] = field(default_factory=dict)

    def factors(self, stage, evidence, region, hypotheses):
        for n, one in enumerate(hypotheses):
            if one not in self.rows:
                self.rows[one] = dict.fromkeys(LATER, np.nan) | {"right": self._is_right(region, one)}
            wanted = evidence if stage == "primitives" else evidence.keys() & LATER
            self.rows[one] |= {name: float(np.ravel(evidence[name])[n]) for name in wanted}
            if stage == "template" and not self.rows[one]["right"] and self._is_claimed(region, one):
                self.rows[one]["lead"] = np.nan
        odds = np.array([5.0 if self.rows[one]["right"] == 1 else -5.0 for one in hypotheses])
        return {"labels": odds if stage == "primitives" else odds[0]}

    def _is_claimed(self, region: Region, one: Hypothesis) -> bool:
        """Whether it lands on another mark, whose own pattern will win the place."""
        place = geometry.transform_points(one.matrix, region.polygon)
        return any(geometry.overlap(place, own) > 0.5 for _, own in self.truth[one.view])

    def _is_right(self, region: Region, one: Hypothesis) -> float:
        """1, 0, or NaN where the labels do not tell. A mark with no outline is anywhere in its picture."""
        if region.is_support:
            return self._is_right_seed(one)
        place = geometry.intersection(
            geometry.transform_points(one.matrix, region.polygon), geometry.border(one.view.size)
        )
        if self.label.startswith(STRAY):
            own = (polygon for name, polygon in self.truth[one.view] if name in (None, self.label[len(STRAY) :]))
            return np.nan if one.view == self.source or any(geometry.overlap(place, polygon) for polygon in own) else 0
        if any(name is None and not len(own) for name, own in self.truth[one.view]):
            return np.nan
        marks = (own for name, own in self.truth[one.view] if name == self.label)
        best = max((geometry.iou(place, own) if len(own) else 1 for own in marks), default=0)
        return 1 if best >= RIGHT else 0 if best < WRONG else np.nan

    def _is_right_seed(self, one: Hypothesis) -> float:
        """Only the first between two marks is right, and parts of different marks may truly be alike."""
        here = self._labels(self.source, one.inliers)
        there = self._labels(one.view, geometry.transform_points(one.matrix, one.inliers))
        if None in here | there or (here & there and any(row["right"] == 1 for row in self.rows.values())):
            return np.nan
        return 1 if here & there else 0 if self.complete and not (here and there) else np.nan

    def _labels(self, view: View, points: np.ndarray) -> set[str | None]:
        return {
            name for name, own in self.truth[view] if geometry.inside(geometry.grown(own, 1.2), points).mean() > 0.4
        }


def samples_of(suite: dict) -> Samples:
    """Of a suite for discovery, or for search."""
    rng = np.random.default_rng(0)
    if "queries" in suite:
        rows = list(_searched(suite))
    else:
        most = suite.get("most", MOST) // len(suite["sets"])
        rows = [row for marks in suite["sets"] for row in _discovered(marks, suite["complete"], most, rng)]
    rows = [row for row in rows if not np.isnan(row["right"])]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _oracle(truth: Truth, complete: bool, source: View, label: str | None = None) -> Oracle:
    return Oracle({}, 0, -10, truth, complete, source, label)


def _searched(suite: dict) -> Iterator[dict]:
    views = {view.picture.image: view for view in truth_of({name: [] for name in sorted(suite["images"])})}
    retriever = Retriever(list(views.values()), InvertedFile.of([view.listed for view in views.values()], SERIAL))
    for query in suite["queries"]:
        [source] = truth_of({query["image"]: []})
        box = geometry.rectangle(*(query["box"] or (0, 0, source.picture.width, source.picture.height)))
        truth = defaultdict(list, {views[str(name)]: [(None, ())] for name in query["junk"] if str(name) in views})
        truth |= {views[str(name)]: [("sought", ())] for name in query["good"]}
        polygon = geometry.transform_points(geometry.inverse(source.picture.from_working(source.size)), box)
        _locate(oracle := _oracle(truth, True, source, "sought"), polygon, retriever, by_pixels=False)
        best = {one.view: row for one, row in reversed(oracle.rows.items()) if row["right"] == 1}
        yield from (*best.values(), *(row for row in oracle.rows.values() if row["right"] == 0))


def _discovered(marks: dict, complete: bool, most: int, rng: np.random.Generator) -> list[dict]:
    """Seeds; then labelled regions, and regions that are no pattern, in turn, until there are about `most` rows."""
    truth, rows = truth_of(marks), []
    views, asking = list(truth), {n for n, own in enumerate(marks.values()) if "queried" not in own}
    index = InvertedFile.of([view.listed for view in views], SERIAL)
    retrievers = [Retriever(views, index), *[Retriever(views)] * (len(views) <= SMALL_SET)]
    strays, pairs = [], _pairs(views, index)
    for pair in (pairs[n] for n in rng.permutation(len(pairs))[: most // 8]):
        seeds_of(pair, oracle := _oracle(truth, complete, pair.first))
        rows += oracle.rows.values()
        for one in oracle.rows:
            here, there = oracle._labels(pair.first, one.inliers), oracle._labels(one.view, one.fit.points[1])
            if (complete or there) and not here & there and None not in here and one.strength < TRUE_PART:
                strays.append((pair.first, STRAY + min(here, default=""), support_of(one)))
    marked = [(view, name, own) for view in views for name, own in truth[view] if name and view.number in asking]
    for view in (views[n] for n in rng.integers(len(views), size=complete * min(len(views), 30))):
        sides = np.multiply(view.size, rng.uniform(0.05, 0.5, 2))
        box = geometry.rectangle(0, 0, *sides) + rng.uniform(0, np.subtract(view.size, sides))
        strays += [(view, STRAY, box)] * all(geometry.overlap(box, own) == 0 for _, own in truth[view])
    settings = [
        (view, "setting", _setting(own, view, rng)) for view, _, own in marked[::3] if complete and not view.page
    ]
    settings = [(view, name, box) for view, name, box in settings if _is_mostly_ground(view, box, truth)]
    kinds = [[own[n] for n in rng.permutation(len(own))] for own in (marked, marked[::-1], strays, settings)]
    queries = dict.fromkeys(
        filter(None, itertools.chain(*itertools.zip_longest(*([_Query(*q) for q in own] for own in kinds))))
    )
    for n, query in enumerate(itertools.islice(queries, 200)):
        if len(rows) < most:
            oracle = _oracle(truth, complete, query.view, query.label)
            _locate(oracle, query.polygon, retrievers[n // 3 % len(retrievers)], sweeps=n % 4 == 0)
            rows += list(oracle.rows.values())[:: len(oracle.rows) // 80 + 1]
    return rows


@dataclass(frozen=True)
class _Query:
    view: View
    label: str
    polygon: np.ndarray = field(compare=False)


def _setting(mark: np.ndarray, view: View, rng: np.random.Generator) -> np.ndarray:
    """A mark with much of its surroundings, which another picture of the mark alone does not show."""
    box = geometry.grown(geometry.frame(mark), rng.uniform(2.2, 3.5)) + rng.normal(0, 0.4, 2) * np.ptp(mark, axis=0)
    return geometry.intersection(box, geometry.border(view.size))


def _is_mostly_ground(view: View, polygon: np.ndarray, truth: Truth) -> bool:
    xy = view.primitives.xy[geometry.inside(polygon, view.primitives.xy)]
    return len(xy) > 0 and np.any([geometry.inside(own, xy) for _, own in truth[view]], 0).mean() < 0.45


def truth_of(marks: dict, features: Features = DEFAULT) -> Truth:
    """A view of each picture of a set, with its labelled outlines."""
    sources = [InMemory(own["pixels"], n) if "pixels" in own else name for n, (name, own) in enumerate(marks.items())]
    with running() as runner:
        views, _ = each_picture(
            functools.partial(view_of, features, PixelCache(), 0, lean=not 1 < len(marks) <= SMALL_SET),
            sources,
            (),
            runner,
        )
    truth: Truth = defaultdict(list)
    for number, (view, own) in enumerate(zip(views, marks.values(), strict=True)):
        back = geometry.inverse(view.picture.from_working(view.size))
        labelled = own["marks"] if "pixels" in own else own
        truth[replace(view, number=number)] = [
            (mark["label"], geometry.hull(geometry.transform_points(back, np.array(mark["polygon"]))))
            for mark in labelled
        ]
    return truth


def _locate(
    oracle: Oracle, polygon: np.ndarray, retriever: Retriever, sweeps: bool = False, by_pixels: bool = True
) -> None:
    """As search and discovery do. Some hypotheses are judged again without their inliers, as known members are."""
    region = Region.described(oracle.source.pixels(), polygon, DEFAULT.posed())
    located = Located(region, by_pixels, model=oracle)
    located.places[oracle.source].append(polygon)
    matches = locate(located, retriever, rounds=2).matches
    raised = [one for one, row in oracle.rows.items() if not row["negative"]]
    if by_pixels:
        located.verifier.verify([Hypothesis(one.view, one.matrix, one.inliers) for one in raised[::6]])
    if sweeps and matches:
        sweep_crowds(located)
        if is_overlay(Motif.of(oracle.source, polygon, map(Member.of, matches))) and len(matches) > 4:
            swept = Located(replace(region, template=template_of(region, matches[::2])), model=oracle)
            swept.places.update({oracle.source: [polygon]} | {m.hypothesis.view: [] for m in matches[::2]})
            swept.verify(replace(one) for one in raised[:60] if one.view not in swept.places)
            sweep(swept, retriever.views[:100], SERIAL)


def _pairs(views: list[View], index: InvertedFile) -> list[Pair]:
    if len(views) <= SMALL_SET:
        return [Pair(a, b, np.arange(len(a.primitives))) for a, b in itertools.combinations(views, 2)]
    return [
        Pair(view, views[number], rows, (here, there))
        for view in views
        for rows in [np.arange(len(view.primitives))]
        for number, here, there, _ in proposals(index, view, rows, [view.number])
    ]
