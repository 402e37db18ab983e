"""The public functions, and results that save and show themselves."""
