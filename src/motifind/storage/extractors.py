"""The features that an index records, and inherits or refuses later."""

from motifind.errors import StorageError, UsageError
from motifind.features.selection import BUILT_IN, Features, family
from motifind.options import require
from motifind.storage.listing import Listing


def features_of(listing: Listing, given: Features | None, extracting: bool) -> Features:
    """The index's own features, which `given` must equal if there are any.

    The weights of a model are compared only for a job that is `extracting`, since that takes loading them.
    """
    recorded = listing.spelling
    if given is None and (own := [name for name in recorded if family(name) not in BUILT_IN]):
        raise UsageError(
            f"The index was built with the extractor {own[0]!r}; open it from Python, and pass that in `features`."
        )
    features = given or Features.of(recorded)
    if features.spelling != recorded:
        conflict = (
            f"The index was built with the features {','.join(recorded)}; drop the option, or make another index."
        )
        alike = list(map(family, features.spelling)) == list(map(family, recorded))  # a model may have moved
        require(alike and features.name == listing.extractor, conflict)
    elif extracting and features.name != listing.extractor:
        raise StorageError(
            f"The index holds the features {listing.extractor}, but {','.join(recorded)} now gives {features.name};"
            " use the same model and a release as new as the one that built it, or make another index."
        )
    return features
