"""How work runs: compiled kernels, and the one parallel map."""
