"""`python -m motifind`."""

from motifind.cli import main

main()
