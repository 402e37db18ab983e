"""Finding a region again: the whole of a search, and how a pattern gets its instances."""
