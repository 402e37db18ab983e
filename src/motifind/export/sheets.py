"""What every format is written from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.results import Label, Picture


@dataclass(frozen=True)
class Sheet:
    """A picture as it is exported, with its labels."""

    picture: Picture
    labels: Sequence[Label]
    size: tuple[int, int]
    """In pixels, which for a PDF page are not the picture's own units."""
    file: str | None
    """The name of its upright copy."""
    origin: str | None
    """Its file's name, without the folders that lead to the collection."""

    def placed(self, points: Sequence[tuple[float, float]]) -> Array:
        """Points of the picture, in the exported pixels."""
        return np.asarray(np.multiply(points, np.divide(self.size, (self.picture.width, self.picture.height))))

    def to_dict(self) -> dict[str, object]:
        """Where the picture came from."""
        place = {key: value for key, value in self.picture.to_dict().items() if key not in ("width", "height")}
        return place | {"image": self.origin}
