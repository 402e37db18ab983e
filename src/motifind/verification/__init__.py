"""The evidence for a hypothesis, one model of it, and one threshold."""
