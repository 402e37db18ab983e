"""Which primitives match, whether two regions show one thing, and where that thing ends."""
