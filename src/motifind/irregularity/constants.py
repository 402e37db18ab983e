"""The constants of the published method. This module imports nothing heavy, so that `--help` is quick."""

from motifind.options import PartitionConstants

PUBLISHED = PartitionConstants(partitions=75, min_shared=20, unbroken=0.05)
"""Section 4.2 of Yuan and Wu gives K = 75. It says of lambda only that it is lower than discovery's 40, and gives no p.

A subimage is unpopular only if it holds little but the stranger, which is rarer than leaving a pattern whole.
"""
