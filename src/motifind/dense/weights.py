"""A factor for each cue, and then the intercept. `scripts/fit_clones.py` writes this file."""

PIXEL = (
    -0.668,
    -0.798,
    0.185,
    0.132,
    0.524,
    -1.955,
    0.096,
    0.628,
    -0.315,
    -0.012,
    -0.14,
    0.04,
    1.295,
    -0.253,
    0.14,
    -0.21,
    1.61,
    -0.841,
    0.035,
    0.74,
    -0.366,
    -0.039,
)
CONTEXT = (0.499, 0.248, 0.898, 0.316)
