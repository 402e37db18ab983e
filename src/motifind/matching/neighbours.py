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
MEASURED = 2.0  # times the neighbours wanted: this many of the codes with the nearest signs are measured
MAX_PASSED = 8192  # codes with near signs after which a query scans no further, so that common ones cost no more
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
    def in_order(cls, codes: Array) -> "Lists":
        """The codes as they come, in lists so short that a query scans each to its end."""
        starts = np.append(np.arange(0, len(codes), 8 * MAX_PASSED), len(codes))
        return cls(codes, starts, np.arange(len(codes), dtype=np.uint32), signatures(codes))

    def search(
        self,
        queries: Array,
        probes: Array | None,
        best: Neighbours,
        first_number: int = 0,
        sign_changes: int = MAX_SIGN_CHANGES,
        measured: float = MEASURED,
    ) -> None:
        """Improve `best` with what each query finds in the lists that its row of `probes` names, or in all.

        The codes are numbered from `first_number`. Those with more than `sign_changes` are not measured, nor
        more than `measured` times the neighbours wanted.
        """
        if probes is None:
            for cell in range(len(self.starts) - 1):
                only = np.full((len(queries), 1), cell, np.int32)
                self.search(queries, only, best, first_number, sign_changes, measured)
            return
        if queries.shape[1] != self.codes.shape[1] or queries.shape[1] % 32:
            raise ValueError("Codes must have one length, a multiple of 32 bytes.")
        gaps, room = np.zeros(STRIDE, np.uint8), max(MAX_PASSED, 8 * best.labels.shape[1])
        _search(
            queries, signatures(queries), probes, self.codes, self.starts, self.members, self.signs,
            1 / code_unit(queries.shape[1]) ** 2, first_number, sign_changes, int(measured * best.labels.shape[1]),
            gaps, gaps.view(np.uint64),
            np.empty((4, room + STRIDE), np.uint32), np.empty(sign_changes + 3, np.int64), best.labels, best.distances,
        )  # fmt: skip


def nearest(queries: Array, codes: Array, k: int) -> Neighbours:
    """The `k` nearest of all `codes`, plain or mirrored."""
    best = Neighbours.none(len(queries), k)
    Lists.in_order(codes).search(queries, None, best)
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
    scale: float, first_number: int, sign_changes: int, measured: int, gaps: Array, words: Array,
    work: Array, tally: Array, labels: Array, distances: Array,
) -> None:  # fmt: skip
    flip = np.uint64(0xFFFFFFFF00000000)
    passed, slacks, chosen, measures = work[0], work[1], work[2], work[3]
    for q in range(len(queries)):
        count = 0
        for cell in probes[q]:
            for start in range(starts[cell], starts[cell + 1], STRIDE):
                if count < len(passed) - STRIDE:
                    some = signs[start : min(start + STRIDE, starts[cell + 1])]
                    places, room = passed[count:], slacks[count:]
                    count += _screen(query_signs[q], flip, sign_changes, some, start, gaps, words, chosen, places, room)
        _sort_by_slack(passed[:count], slacks, sign_changes, tally, chosen)
        count = min(count, measured, len(measures) // 2)
        # Looking up, measuring and inserting are separate loops, so that many cache misses are under way at once.
        for n in range(count):
            chosen[n] = members[chosen[n]]
        for n in range(count):
            measures[2 * n], measures[2 * n + 1] = _distances(queries[q], codes[chosen[n]])
        near, limit = np.uint64(0), distances[q, -1]
        for n in range(2 * count):  # without a branch, since which are near cannot be predicted
            passed[near] = n
            near += np.uint64(np.float32(measures[n]) * scale < limit)
        used, last = 0, distances.shape[1] - 1
        for n in range(last):
            used += distances[q, n] < np.float32(FAR)
        for n in passed[:near]:
            label = 2 * (first_number + chosen[n >> 1]) + (n & 1)
            _insert(labels[q], distances[q], np.uint64(used), label, np.float32(measures[n]) * scale)
            used = min(used + 1, last)


def _screen(
    sign: np.uint64, flip: np.uint64, most: int, signs: Array, first: int, gaps: Array, words: Array, marked: Array,
    passed: Array, slacks: Array,
) -> int:  # fmt: skip
    """List the places whose signs differ in `most` bits or fewer, and by how many fewer, plus one.

    `words` is `gaps`, read eight at a time. `marked` gets the numbers of the words that are not zero.
    """
    for n in range(len(signs)):
        changes = np.uint8(min(_ones(signs[n] ^ sign), _ones(signs[n] ^ sign ^ flip)))
        gaps[n] = max(np.uint8(most + 1), changes) - changes
    for n in range(len(signs), (len(signs) + 7) // 8 * 8):
        gaps[n] = 0
    count = busy = np.uint64(0)
    for w in range((len(signs) + 7) // 8):
        marked[busy] = w
        busy += np.uint64(words[w] != 0)
    for w in marked[:busy]:
        for b in range(8):
            at = np.uint64(8 * w + b)
            passed[count], slacks[count] = first + 8 * w + b, gaps[at]
            count += np.uint64(gaps[at] > 0)
    return int(np.int64(count))


def _sort_by_slack(passed: Array, slacks: Array, most: int, tally: Array, ordered: Array) -> None:
    """A counting sort, the nearest signs first."""
    for slack in range(most + 3):
        tally[slack] = 0
    for n in range(len(passed)):
        tally[slacks[n]] += 1
    for slack in range(most, -1, -1):
        tally[slack] += tally[slack + 1]
    for n in range(len(passed)):
        ordered[tally[slacks[n] + 1]] = passed[n]
        tally[slacks[n] + 1] += 1


def _ones(bits: np.uint64) -> np.uint64:
    """The count of set bits, in the form that LLVM turns into one instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)


def _distances(first: Array, second: Array) -> tuple[np.float32, np.float32]:
    """Squared, in levels: as the codes are, and with one of them mirrored. Floats keep the vectors narrow."""
    plain = mirrored = np.float32(0)
    for start in range(0, len(first), 32):
        for d in range(32):
            a, b = first[np.uint64(start + d)], second[np.uint64(start + d)]
            low = np.float32(np.int32(a & 15)) - np.float32(np.int32(b & 15))
            high, other = np.float32(np.int32(a >> 4)), np.float32(np.int32(b >> 4))
            minus, plus = high - other, high + other - np.float32(15)
            plain, mirrored = plain + low * low + minus * minus, mirrored + low * low + plus * plus
    return plain, mirrored


def _insert(labels: Array, distances: Array, at: np.uint64, label: int, distance: np.float32) -> None:
    """Into a sorted row, of which `at` is the first unused place, or else the last."""
    one = np.uint64(1)
    if distance < distances[at]:
        while at and distances[at - one] > distance:
            labels[at], distances[at] = labels[at - one], distances[at - one]
            at -= one
        labels[at], distances[at] = label, distance
