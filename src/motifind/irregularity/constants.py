"""The constants of the published method. This module imports nothing heavy, so that `--help` is quick."""

from motifind.options import PartitionConstants

PUBLISHED = PartitionConstants(partitions=75, min_shared=10)
"""Section 4.2 of Yuan and Wu gives K = 75, and says of lambda only that it is lower than discovery's 40."""
