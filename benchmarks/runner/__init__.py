"""The parts of `run.py`. A child inherits its parent's peak memory, so only children import NumPy or motifind."""
