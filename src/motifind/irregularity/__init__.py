"""Irregularity: what has no match elsewhere in its own picture."""
