"""Files and arrays in, upright pictures out."""
