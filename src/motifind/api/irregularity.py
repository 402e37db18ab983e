"""`motifind.irregular`."""

import functools
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motifind.api.outcome import Outcome, held_inputs
from motifind.arrays import Array
from motifind.errors import InputError
from motifind.execution.runner import Cancelled, Progress, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.irregularity.constants import PUBLISHED
from motifind.irregularity.inspection import (
    Examination,
    Examiner,
    box_alone,
    check_sensitivity,
    same_material,
    whole_picture,
)
from motifind.irregularity.normality import Good, Normality
from motifind.irregularity.pipeline import full_detail, oddness
from motifind.irregularity.results import Inspection, Inspections
from motifind.media.reading import each_picture, each_source
from motifind.media.sizes import working_size
from motifind.media.sources import Inputs, gather
from motifind.options import Method, PartitionConstants, choice, parse_box, require
from motifind.results import Json, Label, Picture, Skipped

if TYPE_CHECKING:
    from motifind.export.folder import OutputFolder
    from motifind.report.page import Page

MOST_REFERENCES = 64  # more would add little, and each is held in memory while they are compared


class References:
    """Good pictures, described once, that say what is normal and set the threshold. Threads may share them.

    Args:
        inputs: files, folders, arrays or PIL images. Of more than 64, that many are taken at even steps.
        features: as for `motifind.irregular`.

    Raises `InputError` if any of them cannot be read, since the threshold would silently change without it.
    """

    def __init__(
        self,
        inputs: Inputs,
        *,
        features: Wanted | None = None,
        workers: int | None = None,
        progress: Progress | None = None,
        cancelled: Cancelled | None = None,
    ) -> None:
        self._features = chosen = Features.of(features).loaded()
        sources, skipped = gather(inputs)
        if not sources and not skipped:
            raise InputError("No good pictures were found; give picture files as the reference, or a folder of some.")
        taken = itertools.count()

        def described(_: object, picture: Picture, pixels: Array) -> tuple[Picture, Good]:
            require(next(taken) < 2 * MOST_REFERENCES, "The reference has too many pages or frames; give up to 128.")
            return picture, Good.of(pixels, chosen)

        steps = np.linspace(0, len(sources), min(len(sources), MOST_REFERENCES), endpoint=False).astype(int)
        with running(workers, progress, cancelled) as runner:
            outcomes = list(each_source(described, [sources[n] for n in steps], runner, "Learning", full_detail))
            if unread := skipped + [outcome for outcome in outcomes if isinstance(outcome, Skipped)]:
                raise InputError(f"The good picture {unread[0].path} cannot be used: {unread[0].reason}")
            pairs = [pair for outcome in outcomes if not isinstance(outcome, Skipped) for pair in outcome]
            self._normality = Normality.of([good for _, good in pairs], chosen, runner)
        self.pictures: tuple[Picture, ...] = tuple(picture for picture, _ in pairs)


@dataclass(frozen=True)
class Irregularity(Inspections, Outcome):
    """The odd spots in each picture, oddest picture first."""

    references: tuple[Picture, ...] = ()
    """The good pictures that they were compared with, if any."""
    _maps: dict[int, Path] = field(default_factory=dict, repr=False, compare=False, init=False)
    """Where each picture's heat map was last saved, by its rank."""

    def to_dict(self) -> Json:
        """The document that `--json` prints. Each `map` is null until the result has been saved."""
        images = [image.to_dict(str(self._maps[n]) if self._maps else None) for n, image in enumerate(self.images)]
        references = [picture.to_dict() for picture in self.references]
        return {"images": images, "references": references, "skipped": [file.to_dict() for file in self.skipped]}

    def _write_extras(self, out: "OutputFolder") -> None:
        for n, image in enumerate(self.images):
            np.save(content := io.BytesIO(), image.heat)
            self._maps[n] = out.write(f"maps/{n + 1}.npy", content.getvalue())

    def _labels(self) -> Iterator[Label]:
        return (Label(image.picture, 1, "irregular", region) for image in self.images for region in image.regions)

    def _examined(self) -> Sequence[Picture]:
        return [image.picture for image in self.images if image.reason is None]

    def _page(self, page: "Page") -> str:
        from motifind.report.irregularity import irregularity_page

        return irregularity_page(self, len(self.references), page)


def irregular(
    inputs: Inputs,
    *,
    reference: Inputs | References | None = None,
    method: str = Method.DEFAULT,
    features: Wanted | None = None,
    sensitivity: float = 1.0,
    box: Sequence[float] | str | None = None,
    constants: PartitionConstants | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
    cancelled: Cancelled | None = None,
) -> Irregularity:
    """Mark what does not belong in each of `inputs`: files, folders, RGB or grey arrays, or PIL images.

    Without `reference`, a picture is compared with itself, so it must show a texture, or like objects.

    Args:
        reference: a few good pictures of the same surface or object, or their `References`. They set the threshold.
        method: "paper" runs section 4.2 of Yuan and Wu, with `constants`.
        features: as for `motifind.discover`. What any of them finds odd is marked.
        sensitivity: multiplies the heat, of which 1 is the threshold. More marks fainter flaws, and more clean parts.
        box: x0, y0, x1, y1 of the part to look at, in every picture. The material round it still says what is normal.
        seed: draws other random partitions for the method "paper". The default method has none.
        workers: threads, by default one for each core. The result does not depend on it.
    """
    published, chosen = choice(Method, method) is Method.PAPER, Features.of(features)
    require(not published or chosen == DEFAULT, OWN_FEATURES)
    require(published or constants is None, "The paper's constants apply only with the method 'paper'.")
    require(seed >= 0, "The seed must be 0 or more.")
    require(
        not published or reference is None, "The method 'paper' compares a picture with itself; drop the reference."
    )
    check_sensitivity(sensitivity)
    examiner = _examiner(box, None, chosen.loaded())
    sources, skipped = gather(inputs)
    if published:
        from motifind.irregularity.paper import oddness_as_published

        examiner = Examiner(
            functools.partial(oddness_as_published, constants or PUBLISHED, seed), box_alone, examiner.box
        )
    elif reference is not None:
        if not isinstance(reference, References):
            reference = References(
                reference, features=features, workers=workers, progress=progress, cancelled=cancelled
            )
        require(features is None or chosen == reference._features, "The references were described with other features.")
        examiner = _examiner(box, reference)

    def inspect(_: object, picture: Picture, pixels: Array) -> Inspection:
        return examiner(picture, pixels).at(sensitivity)

    with running(workers, progress, cancelled) as runner:
        images, unread = each_picture(inspect, sources, skipped, runner, working_size if published else full_detail)
    ranked = sorted(images, key=lambda image: (image.reason is not None, -image.score))
    good = reference.pictures if isinstance(reference, References) else ()
    return Irregularity(tuple(ranked), unread, good, _held=held_inputs(sources))


def examine(
    picture: Picture, pixels: Array, box: Sequence[float] | str | None = None, reference: References | None = None
) -> Examination:
    """One picture whose pixels are at `full_detail`, for a caller that tries several sensitivities."""
    return _examiner(box, reference)(picture, pixels)


def _examiner(
    box: Sequence[float] | str | None, reference: References | None, features: Features = DEFAULT
) -> Examiner:
    part = None if box is None else parse_box(box)
    if reference is not None:
        return Examiner(reference._normality.oddness, whole_picture, part)
    return Examiner(functools.partial(oddness, features=features), same_material, part)
