"""What a few good pictures say is normal, and the threshold that they set.

A picture is asked what has no match in them. If they can be laid over each other, the match must lie at the same place.
Otherwise it may lie anywhere, and a surface is also compared with itself, under limits that the good pictures adjust.
Each good picture is asked the same against the others, and the threshold lies just above what they reach.
"""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.features.sift import Sift
from motifind.irregularity import appearance, judging
from motifind.irregularity.alignment import Sketch, aligned, within
from motifind.irregularity.appearance import Bank, appearances
from motifind.irregularity.calibration import score, shipped
from motifind.irregularity.dense import SMALLEST_SIDE
from motifind.irregularity.heat import heat_map
from motifind.irregularity.limits import Limits, Shares
from motifind.irregularity.pipeline import evidence_in, room_for
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.surface import CELL, RIM, blurred, cell_peaks
from motifind.irregularity.unlike import TokenGrid
from motifind.irregularity.variation import Variation

TEMPLATE_PIXELS = 4_000_000  # a larger object is reduced to this to be compared in place
ALIGNING = 0.75  # the share of the good pictures that must fit the template for them to be of one rigid object
TEMPLATES = 3  # of them are tried as that
BANKS = {"appearance": 3000, "token": 8000}  # descriptors kept: more knows rarer details, and takes longer
BY_DESIGN = 1500  # the same, of what stands out in the good pictures
NEARLY = 0.85  # the score from which it does
TOKEN_POOLING = 0.7  # spacings: a sigma
TOKEN_SUPPORT = 0.4  # the power by which a surface's own cues count for more where tokens are unmatched too
USUAL_LIMITS = {"departure": 5.0, "appearance": 3.5, "absence": 4.0, "token": 0.85}
"""In each cue's own unit, what marks a place until the good pictures say otherwise."""

Look = tuple[str, int]
"""A kind of descriptor, and its octave."""
TOKENS: Look = "token", 0
WHOLE: Look = "appearance", appearance.OCTAVES - 1

NOT_ALIGNED = "It could not be aligned with the good pictures: it shows something else, or too little of the object."


@dataclass(frozen=True, eq=False)
class Good:
    """A good picture, described."""

    pixels: Array
    """Reduced to `TEMPLATE_PIXELS`."""
    sketch: Sketch
    is_scene: bool
    own: list[Shares]
    """What it says of itself. Nothing for a scene in which nothing repeats."""
    looks: dict[Look, Array]

    @classmethod
    def of(cls, rgb: Array, features: Features) -> Self:
        if min(rgb.shape[:2]) < SMALLEST_SIDE:
            raise InputError(f"It is too small: a good picture needs {SMALLEST_SIDE} pixels each way.")
        with room_for(rgb):
            is_scene = judging.is_blank(rgb) or shipped().is_scene(judging.scene_measures(rgb))
            own = [shares.pooled() for shares in _against_itself(rgb, features, is_scene)]
        reduced = within(rgb, TEMPLATE_PIXELS)
        return cls(reduced, Sketch.of(reduced), is_scene, own, _looks(rgb, features))

    def marked(self, look: Look) -> Array:
        """The cells of a look that lie where the picture, judged alone, would be marked or nearly so."""
        marked = np.zeros(self.looks[look].shape[:2], np.float32)
        for shares in self.own:
            hot = (score(shares.values) >= NEARLY).astype(np.float32)
            marked += cv2.resize(hot, marked.shape[::-1], interpolation=cv2.INTER_AREA)
        return marked > 0


@dataclass(frozen=True, eq=False)
class Anywhere:
    """The good pictures as a material, or as things that may lie in any way."""

    features: Features
    is_surface: bool
    like_objects: bool
    """Whether that surface is a scene of like objects."""
    banks: dict[Look, Bank]
    by_design: dict[Look, list[Bank]]
    """What stands out in the good pictures themselves, such as a drilled hole."""
    common: Array
    """The coarsest descriptors that all the pictures show."""
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, goods: Sequence[Good], features: Features, runner: Runner) -> Self:
        is_surface = 2 * sum(bool(good.own) for good in goods) > len(goods)
        like_objects = 2 * sum(good.is_scene for good in goods) > len(goods)
        shared = [look for look in goods[0].looks if all(look in good.looks for good in goods)]
        banks = {look: Bank.of([good.looks[look] for good in goods], BANKS[look[0]]) for look in shared}
        by_design = {look: _marked_in(goods, look) for look in shared if look[0] == "appearance"}
        model = cls(
            features,
            is_surface,
            like_objects,
            banks,
            by_design,
            appearance.common([good.looks[WHOLE] for good in goods]),
        )

        def peaks(number: int) -> list[Shares]:
            own = goods[number].own if is_surface else []
            return [shares.peaks() for shares in model._unmatched(own, goods[number].looks, number)]

        return replace(model, limits=Limits.of(list(runner.map(peaks, range(len(goods)), "Comparing"))))

    def heat(self, rgb: Array) -> Array:
        own = _against_itself(rgb, self.features, self.like_objects) if self.is_surface else ()
        return heat_map(map(self.limits.layer, self._unmatched(own, _looks(rgb, self.features))), rgb.shape)

    def _unmatched(
        self, own: Iterable[Shares], looks: dict[Look, Array], member: int | None = None
    ) -> Iterator[Shares]:
        """What a picture says of itself, less what the good ones show too; and what they do not show."""
        distances = {look: bank.distances(looks[look], member) for look, bank in self.banks.items() if look in looks}
        support = np.ones((1, 1), np.float32)
        if TOKENS in distances:
            tokens = distances[TOKENS] = blurred(distances[TOKENS], TOKEN_POOLING)
            support = (tokens / (np.median(tokens) + 1e-3)).clip(1, 2) ** TOKEN_SUPPORT
        novelty = {look: appearance.novelty(looks[look], banks, member) for look, banks in self.by_design.items()}
        for shares in own:
            yield shares.times(novelty[_look_of(shares)]).times(support)
        for (cue, octave), grid in distances.items():
            if self.is_surface and octave:  # a narrow flaw would be smeared; the surface's own cues outline it
                grid = cv2.morphologyEx(grid, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
            yield Shares.single(cue, grid / USUAL_LIMITS[cue], octave)
        if not self.is_surface:  # nothing says where a missing thing belongs, so it counts everywhere
            lacking = appearance.lacking(self.common, looks[WHOLE]) / USUAL_LIMITS["absence"]
            yield Shares.single("absence", np.full((1, 1), lacking))


@dataclass(frozen=True, eq=False)
class InPlace:
    """The good pictures as one rigid object."""

    features: Features
    template: Sketch
    variation: Variation
    tokens: Bank | None
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, goods: Sequence[Good], features: Features, runner: Runner) -> Self | None:
        """None if they cannot be laid over each other."""
        for template in (good.sketch for good in goods[:TEMPLATES]):
            fits = runner.map(functools.partial(_laid_over, template), goods, "Aligning")
            if len(laid := [fit for fit in fits if fit]) >= ALIGNING * len(goods):
                break
        else:
            return None
        tokens = list(runner.map(lambda fit: _tokens(fit[0], features), laid))
        grids = [grid for grid in tokens if grid is not None]
        bank = Bank.of(grids, BANKS["token"]) if len(grids) == len(laid) > 1 else None
        model = cls(features, template, Variation.of(laid), bank)

        def peaks(number: int) -> list[Shares]:
            return [shares.peaks() for shares in model._departures(*laid[number], tokens[number], number)]

        members = range(len(laid) if len(laid) > 1 else 0)
        return replace(model, limits=Limits.of(list(runner.map(peaks, members, "Comparing"))))

    def heat(self, rgb: Array) -> Array | None:
        """None if the picture cannot be laid over them."""
        reduced = within(rgb, TEMPLATE_PIXELS)
        if (alignment := aligned(self.template, Sketch.of(reduced))) is None:
            return None
        laid, seen = alignment.laid_over(reduced)
        departures = self._departures(laid, seen, _tokens(laid, self.features) if self.tokens else None)
        heat = heat_map(map(self.limits.layer, departures), laid.shape)
        return alignment.brought_back(heat, (rgb.shape[0] // CELL, rgb.shape[1] // CELL), reduced.shape[1::-1])

    def _departures(
        self, laid: Array, seen: Array, tokens: Array | None, member: int | None = None
    ) -> Iterator[Shares]:
        for octave, departures in enumerate(self.variation.departures(laid, seen, member is not None)):
            cell = RIM * 2**octave + (CELL * 2**octave - 1) / 2, CELL * 2**octave
            yield Shares.single("departure", cell_peaks(departures) / USUAL_LIMITS["departure"], octave, cell)
        if self.tokens and tokens is not None:
            known = cv2.resize(seen.astype(np.float32), tokens.shape[1::-1], interpolation=cv2.INTER_AREA) > 0.99
            distances = blurred(known * self.tokens.distances(tokens, member), TOKEN_POOLING)
            yield Shares.single("token", distances / USUAL_LIMITS["token"])


@dataclass(frozen=True, eq=False)
class Normality:
    """Either way to compare, or both for a regular pattern, such as a full tray."""

    in_place: InPlace | None
    anywhere: Anywhere | None

    @classmethod
    def of(cls, goods: Sequence[Good], features: Features, runner: Runner) -> Self:
        in_place = InPlace.of(goods, features, runner)
        is_object = in_place and not all(good.own for good in goods)
        return cls(in_place, None if is_object else Anywhere.of(goods, features, runner))

    def oddness(self, rgb: Array) -> Array:
        """A heat map in threshold units. Raises `NotJudgedError` for a picture that does not show their object."""
        with room_for(rgb):
            maps = [way.heat(rgb) for way in (self.in_place, self.anywhere) if way]
        if not (judged := [heat for heat in maps if heat is not None]):
            raise NotJudgedError(NOT_ALIGNED)
        return functools.reduce(np.maximum, judged)


def _marked_in(goods: Sequence[Good], look: Look) -> list[Bank]:
    """A bank for each half of the pictures, so that one picture's blemish does not pass for design."""
    grids, masks = [good.looks[look] for good in goods], [good.marked(look) for good in goods]
    halves = 2 if len(goods) >= 4 else 1
    return [
        Bank.of(grids, BY_DESIGN, [m & (n % halves == half) for n, m in enumerate(masks)]) for half in range(halves)
    ]


def _look_of(shares: Shares) -> Look:
    return "appearance", min(shares.octave, WHOLE[1])


def _laid_over(template: Sketch, good: Good) -> tuple[Array, Array] | None:
    alignment = aligned(template, good.sketch)
    return alignment.laid_over(good.pixels) if alignment else None


def _against_itself(rgb: Array, features: Features, is_scene: bool) -> Iterator[Shares]:
    """Tokens are left out: the good pictures' own say more."""
    for evidence in evidence_in(rgb, features.posed() if features.is_rigid else Sift(), None, is_scene):
        yield Shares(evidence.cues, shipped().shares(evidence), evidence.octave, evidence.cell)


def _looks(rgb: Array, features: Features) -> dict[Look, Array]:
    looks = {("appearance", octave): grid for octave, grid in enumerate(appearances(rgb))}
    tokens = _tokens(rgb, features)
    return looks if tokens is None else looks | {TOKENS: tokens}


def _tokens(rgb: Array, features: Features) -> Array | None:
    tokens = TokenGrid.of(features.unposed, rgb) if features.unposed else None
    return tokens.vectors[tokens.nearest] if tokens else None
