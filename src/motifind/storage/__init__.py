"""The index on disk: a SQLite catalogue beside immutable, memory-mapped array files."""
