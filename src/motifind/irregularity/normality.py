"""What a few good pictures say is normal, and the threshold that they set.

A picture is asked what has no match in them. If they can be laid over each other, the match must lie at the same place.
Otherwise it may lie anywhere, and a surface is also compared with itself, under limits that the good pictures adjust.
Each good picture is asked the same against the others, and the threshold lies just above what they reach.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Runner
from motifind.features.selection import Features
from motifind.features.sift import Sift
from motifind.irregularity import appearance, judging
from motifind.irregularity.alignment import Sketch, aligned, within
from motifind.irregularity.appearance import Bank, appearances
from motifind.irregularity.calibration import shipped
from motifind.irregularity.dense import SMALLEST_SIDE
from motifind.irregularity.heat import heat_map
from motifind.irregularity.limits import Limits, Shares
from motifind.irregularity.pipeline import evidence_in, room_for
from motifind.irregularity.results import NotJudgedError
from motifind.irregularity.surface import CELL, RIM, cell_peaks
from motifind.irregularity.unlike import TokenGrid
from motifind.irregularity.variation import Variation

TEMPLATE_PIXELS = 4_000_000  # a larger object is reduced to this to be compared in place
ALIGNING = 0.75  # the share of the good pictures that must fit the template for them to be of one rigid object
TEMPLATES = 3  # of them are tried as that
BANKS = {"appearance": 3000, "token": 8000}  # descriptors kept: more knows rarer details, and takes longer
USUAL_LIMITS = {"departure": 5.0, "appearance": 6.0, "absence": 4.0, "token": 0.8}
"""In each cue's own unit, what marks a place until the good pictures say otherwise."""

Look = tuple[str, int]
"""A kind of descriptor, and its octave."""
WHOLE: Look = "appearance", appearance.OCTAVES - 1

NOT_ALIGNED = "It could not be aligned with the good pictures: it shows something else, or too little of the object."


@dataclass(frozen=True, eq=False)
class Good:
    """A good picture, described."""

    pixels: Array
    """Reduced to `TEMPLATE_PIXELS`."""
    sketch: Sketch
    own: list[Shares]
    """The peaks of what it says of itself. Nothing for a scene."""
    looks: dict[Look, Array]

    @classmethod
    def of(cls, rgb: Array, features: Features) -> Self:
        if min(rgb.shape[:2]) < SMALLEST_SIDE:
            raise InputError(f"It is too small: a good picture needs {SMALLEST_SIDE} pixels each way.")
        with room_for(rgb):
            is_scene = judging.is_blank(rgb) or shipped().is_scene(judging.scene_measures(rgb))
            own = [shares.peaks() for shares in _against_itself(rgb, features, is_scene)]
        reduced = within(rgb, TEMPLATE_PIXELS)
        return cls(reduced, Sketch.of(reduced), own, _looks(rgb, features))


@dataclass(frozen=True, eq=False)
class Anywhere:
    """The good pictures as a material, or as things that may lie in any way."""

    features: Features
    is_surface: bool
    banks: dict[Look, Bank]
    common: Array
    """The coarsest descriptors that all the pictures show."""
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, goods: Sequence[Good], features: Features, runner: Runner) -> Self:
        is_surface = 2 * sum(bool(good.own) for good in goods) > len(goods)
        shared = [look for look in goods[0].looks if all(look in good.looks for good in goods)]
        banks = {look: Bank.of([good.looks[look] for good in goods], BANKS[look[0]]) for look in shared}
        model = cls(features, is_surface, banks, appearance.common([good.looks[WHOLE] for good in goods]))

        def peaks(number: int) -> list[Shares]:
            own = goods[number].own if is_surface else []
            return own + [shares.peaks() for shares in model._unmatched(goods[number].looks, number)]

        return replace(model, limits=Limits.of(list(runner.map(peaks, range(len(goods)), "Comparing"))))

    def heat(self, rgb: Array) -> Array:
        own = _against_itself(rgb, self.features, is_scene=False) if self.is_surface else ()
        shares = itertools.chain(own, self._unmatched(_looks(rgb, self.features)))
        return heat_map(map(self.limits.layer, shares), rgb.shape)

    def _unmatched(self, looks: dict[Look, Array], member: int | None = None) -> Iterator[Shares]:
        for (cue, octave), bank in self.banks.items():
            if (grid := looks.get((cue, octave))) is not None:
                yield Shares.single(cue, bank.distances(grid, member) / USUAL_LIMITS[cue], octave)
        if not self.is_surface:  # nothing says where a missing thing belongs, so it counts everywhere
            lacking = appearance.lacking(self.common, looks[WHOLE]) / USUAL_LIMITS["absence"]
            yield Shares.single("absence", np.full((1, 1), lacking))


@dataclass(frozen=True, eq=False)
class InPlace:
    """The good pictures as one rigid object."""

    template: Sketch
    variation: Variation
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, goods: Sequence[Good], runner: Runner) -> Self | None:
        """None if they cannot be laid over each other."""
        for template in (good.sketch for good in goods[:TEMPLATES]):
            fits = runner.map(functools.partial(_laid_over, template), goods, "Aligning")
            if len(laid := [fit for fit in fits if fit]) >= ALIGNING * len(goods):
                break
        else:
            return None
        model = cls(template, Variation.of(laid))
        peaks = runner.map(lambda fit: [own.peaks() for own in model._departures(*fit, member=True)], laid, "Comparing")
        return replace(model, limits=Limits.of(list(peaks) if len(laid) > 1 else []))

    def heat(self, rgb: Array) -> Array | None:
        """None if the picture cannot be laid over them."""
        reduced = within(rgb, TEMPLATE_PIXELS)
        if (alignment := aligned(self.template, Sketch.of(reduced))) is None:
            return None
        laid, seen = alignment.laid_over(reduced)
        heat = heat_map(map(self.limits.layer, self._departures(laid, seen)), laid.shape)
        return alignment.brought_back(heat, (rgb.shape[0] // CELL, rgb.shape[1] // CELL), reduced.shape[1::-1])

    def _departures(self, laid: Array, seen: Array, member: bool = False) -> Iterator[Shares]:
        for octave, departures in enumerate(self.variation.departures(laid, seen, member)):
            cell = RIM * 2**octave + (CELL * 2**octave - 1) / 2, CELL * 2**octave
            yield Shares.single("departure", cell_peaks(departures) / USUAL_LIMITS["departure"], octave, cell)


@dataclass(frozen=True, eq=False)
class Normality:
    """Either way to compare, or both for a regular pattern, which may or may not fit the template."""

    in_place: InPlace | None
    anywhere: Anywhere | None

    @classmethod
    def of(cls, goods: Sequence[Good], features: Features, runner: Runner) -> Self:
        in_place = InPlace.of(goods, runner)
        is_object = in_place and not all(good.own for good in goods)
        return cls(in_place, None if is_object else Anywhere.of(goods, features, runner))

    def oddness(self, rgb: Array) -> Array:
        """A heat map in threshold units. Raises `NotJudgedError` for a picture that does not show their object."""
        with room_for(rgb):
            if self.in_place and (heat := self.in_place.heat(rgb)) is not None:
                return heat
            if self.anywhere is None:
                raise NotJudgedError(NOT_ALIGNED)
            return self.anywhere.heat(rgb)


def _laid_over(template: Sketch, good: Good) -> tuple[Array, Array] | None:
    alignment = aligned(template, good.sketch)
    return alignment.laid_over(good.pixels) if alignment else None


def _against_itself(rgb: Array, features: Features, is_scene: bool) -> Iterator[Shares]:
    """Tokens are left out: the good pictures' own say more."""
    for evidence in evidence_in(rgb, features.posed() if features.is_rigid else Sift(), None, is_scene):
        yield Shares(evidence.cues, shipped().shares(evidence), evidence.octave, evidence.cell)


def _looks(rgb: Array, features: Features) -> dict[Look, Array]:
    looks = {("appearance", octave): grid for octave, grid in enumerate(appearances(rgb))}
    if features.unposed and (tokens := TokenGrid.of(features.unposed, rgb)):
        looks["token", 0] = tokens.vectors[tokens.nearest]
    return looks
