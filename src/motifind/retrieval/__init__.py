"""Finding primitives again in a large collection: vocabulary, inverted file and ranking."""
