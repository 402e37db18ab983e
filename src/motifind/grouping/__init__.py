"""From verified matches to patterns, their kinds and their order."""
