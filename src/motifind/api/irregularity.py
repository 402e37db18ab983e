"""`motifind.irregular`."""

import functools
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from motifind.api.outcome import Outcome, held_inputs
from motifind.execution.runner import Cancelled, Progress, running
from motifind.features.selection import DEFAULT, OWN_FEATURES, Features, Wanted
from motifind.irregularity.constants import PUBLISHED
from motifind.irregularity.inspection import Inspector
from motifind.irregularity.pipeline import full_detail, oddness
from motifind.irregularity.results import Inspections
from motifind.media.reading import each_picture
from motifind.media.sizes import working_size
from motifind.media.sources import Inputs, gather
from motifind.options import Method, PartitionConstants, choice, parse_box, require
from motifind.results import Json, Label, Picture

if TYPE_CHECKING:
    from motifind.export.folder import OutputFolder
    from motifind.report.page import Page


@dataclass(frozen=True)
class Irregularity(Inspections, Outcome):
    """The odd spots in each picture, oddest picture first."""

    _maps: dict[int, Path] = field(default_factory=dict, repr=False, compare=False, init=False)
    """Where each picture's heat map was last saved, by its rank."""

    def to_dict(self) -> Json:
        """The document that `--json` prints. Each `map` is null until the result has been saved."""
        images = [image.to_dict(str(self._maps[n]) if self._maps else None) for n, image in enumerate(self.images)]
        return {"images": images, "skipped": [file.to_dict() for file in self.skipped]}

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

        return irregularity_page(self, page)


def irregular(
    inputs: Inputs,
    *,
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

    Each picture is compared with itself only, so it must show something repetitive: a texture, or like objects.

    Args:
        method: "paper" runs section 4.2 of Yuan and Wu, with `constants`.
        features: as for `motifind.discover`. What any of them finds odd is marked.
        sensitivity: multiplies the heat, of which 1 is the threshold. More marks fainter flaws, and more clean parts.
        box: x0, y0, x1, y1 of the only part to inspect, in every picture.
        seed: draws other random partitions for the method "paper". The default method has none.
        workers: threads, by default one for each core. The result does not depend on it.
    """
    published, chosen = choice(Method, method) is Method.PAPER, Features.of(features)
    require(not published or chosen == DEFAULT, OWN_FEATURES)
    require(published or constants is None, "The paper's constants apply only with the method 'paper'.")
    require(seed >= 0, "The seed must be 0 or more.")
    part = None if box is None else parse_box(box)
    if published:
        from motifind.irregularity.paper import oddness_as_published

        inspect = Inspector(functools.partial(oddness_as_published, constants or PUBLISHED, seed), sensitivity, part)
    else:
        inspect = Inspector(functools.partial(oddness, features=chosen.loaded()), sensitivity, part)
    sources, skipped = gather(inputs)
    with running(workers, progress, cancelled) as runner:
        images, unread = each_picture(inspect, sources, skipped, runner, working_size if published else full_detail)
    ranked = sorted(images, key=lambda image: (image.reason is not None, -image.score))
    return Irregularity(tuple(ranked), unread, _held=held_inputs(sources))
