"""The failures that motifind expects. Each message names the cause and the remedy."""


class MotifindError(Exception):
    """The base of every expected failure."""


class UsageError(MotifindError, ValueError):
    """The call itself is wrong: a bad option, or options that conflict."""


class InputError(MotifindError):
    """A file, or the whole input, cannot be read as pictures."""


class ExtractorError(MotifindError):
    """An extractor or its model cannot be loaded, or breaks the protocol."""


class OutputError(MotifindError):
    """The result cannot be written where it was asked for."""


class CancelledError(MotifindError):
    """The caller's `cancelled` callback asked the job to stop."""


class StorageError(MotifindError):
    """An index is missing, damaged, too new, full, or being written by someone else."""


class QueryError(InputError):
    """A query's box or picture holds nothing to search for."""


class ClusterError(MotifindError):
    """A Dask cluster cannot be reached, or cannot finish the work."""
