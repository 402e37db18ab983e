"""Nearest neighbours among codes, plain and mirrored at once.

Sixty-four sign bits of a code act as a locality-sensitive hash. Only codes whose signs nearly agree with the
query's, as they are or with the mirror's half flipped, have their distance measured.
"""

from dataclasses import dataclass

import numpy as np

from motifind.arrays import Array
from motifind.execution.kernel import kernel
from motifind.features.encoding import code_unit

MAX_SIGN_CHANGES = 19  # of 64: more misses fewer weak matches, and measures more strangers
FAR = 0.9  # the squared distance between unit descriptors beyond which nothing counts as a neighbour
MAX_SCANNED = 1 << 17  # of one list
STRIDE = 1024  # signatures screened at a time


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For each query, a row of its nearest codes, nearest first. Unused places have the distance `FAR`."""

    labels: Array
    """(n, k) int64: twice the neighbour's number, plus one if it matches as a mirror image."""
    distances: Array
    """(n, k) float32, squared."""

    @classmethod
    def none(cls, queries: int, k: int) -> "Neighbours":
        return cls(np.zeros((queries, k), np.int64), np.full((queries, k), FAR, np.float32))


@dataclass(frozen=True, eq=False)
class Lists:
    """Codes dealt into lists. List `c` is `members[starts[c]:starts[c + 1]]`, rows of `codes`."""

    codes: Array
    starts: Array
    """int64."""
    members: Array
    """uint32."""
    signs: Array
    """The members' signatures, in the members' order."""

    @classmethod
    def single(cls, codes: Array) -> "Lists":
        """Every code in one list."""
        return cls(codes, np.array([0, len(codes)]), np.arange(len(codes), dtype=np.uint32), signatures(codes))

    def search(
        self,
        queries: Array,
        probes: Array,
        mirrors: bool,
        best: Neighbours,
        first_number: int = 0,
        sign_changes: int = MAX_SIGN_CHANGES,
    ) -> None:
        """Improve `best` with what each query finds in the lists that its row of `probes` names.

        The codes are numbered from `first_number`. Those with more than `sign_changes` are not measured.
        """
        flags = np.zeros(STRIDE, np.uint8)
        scale = 1 / code_unit(queries.shape[1]) ** 2
        _search(
            queries, signatures(queries), probes, self.codes, self.starts, self.members, self.signs, int(mirrors),
            scale, first_number, sign_changes, flags, flags.view(np.uint64), np.empty(STRIDE, np.uint32),
            best.labels, best.distances,
        )  # fmt: skip


def nearest(queries: Array, codes: Array, k: int, mirrors: bool) -> Neighbours:
    """The `k` nearest of all `codes`."""
    best = Neighbours.none(len(queries), k)
    Lists.single(codes).search(queries, np.zeros((len(queries), 1), np.int32), mirrors, best)
    return best


def signatures(codes: Array) -> Array:
    """A uint64 for each code: 32 signs of the descriptor's first half, and above them 32 of its second."""
    signs = np.empty(len(codes), np.uint64)
    _sign_bits(codes, signs)
    return signs


@kernel
def _sign_bits(codes: Array, signs: Array) -> None:
    for n in range(len(codes)):
        code, bits = codes[n], 0
        for d in range(min(len(code), 32)):
            bits |= (((code[d] >> 3) & 1) << d) | ((code[d] >> 7) << (d + 32))
        signs[n] = bits


@kernel
def _search(
    queries: Array, query_signs: Array, probes: Array, codes: Array, starts: Array, members: Array, signs: Array,
    mirrors: int, scale: float, first_number: int, sign_changes: int, flags: Array, words: Array, passed: Array,
    labels: Array, distances: Array,
) -> None:  # fmt: skip
    flip = np.uint64(0xFFFFFFFF00000000) if mirrors else np.uint64(0)
    for q in range(len(queries)):
        for cell in probes[q]:
            end = min(starts[cell + 1], starts[cell] + MAX_SCANNED)
            for start in range(starts[cell], end, STRIDE):
                stop = min(start + STRIDE, end)
                count = _screen(
                    query_signs[q], flip, sign_changes, signs[start:stop], members[start:stop], flags, words, passed
                )
                for member in passed[:count]:
                    plain, mirrored = _distances(queries[q], codes[member])
                    label = 2 * (first_number + member)
                    _insert(labels[q], distances[q], label, np.float32(plain) * scale)
                    if mirrors:
                        _insert(labels[q], distances[q], label + 1, np.float32(mirrored) * scale)


def _screen(
    sign: np.uint64, flip: np.uint64, most: int, signs: Array, members: Array, flags: Array, words: Array, passed: Array
) -> int:
    """Put into `passed` the members whose signs are near. `words` is `flags`, read eight at a time."""
    for n in range(len(signs)):
        flags[n] = min(_ones(signs[n] ^ sign), _ones(signs[n] ^ sign ^ flip)) <= np.uint64(most)
    count = 0
    for w in range((len(signs) + 7) // 8):
        word = words[w]
        while word:
            rest = word & (word - np.uint64(1))
            at = 8 * w + np.int64(_ones((word ^ rest) - np.uint64(1)) >> np.uint64(3))
            if at < len(signs):
                passed[count] = members[at]
                count += 1
            word = rest
    return count


def _ones(bits: np.uint64) -> np.uint64:
    """The count of set bits, in the form that LLVM turns into one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


def _distances(first: Array, second: Array) -> tuple[np.int32, np.int32]:
    """Squared, in levels: as the codes are, and with one of them mirrored."""
    plain = mirrored = np.int32(0)
    for start in range(0, len(first), 32):
        a, b = first[start:], second[start:]
        for d in range(32):
            low, high, other = (a[d] & 15) - (b[d] & 15), a[d] >> 4, b[d] >> 4
            plain = np.int32(plain + low * low + (high - other) * (high - other))
            mirrored = np.int32(mirrored + low * low + (high + other - 15) * (high + other - 15))
    return plain, mirrored


def _insert(labels: Array, distances: Array, label: int, distance: np.float32) -> None:
    at = len(distances) - 1
    if distance < distances[at]:
        while at and distances[at - 1] > distance:
            labels[at], distances[at] = labels[at - 1], distances[at - 1]
            at -= 1
        labels[at], distances[at] = label, distance
