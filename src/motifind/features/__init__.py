"""Pictures in, visual primitives out."""
