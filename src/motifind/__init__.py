"""Find what recurs in unlabelled pictures, where else an object is, and what is odd in a picture."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that `import motifind` and `--help` load no NumPy or OpenCV.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
