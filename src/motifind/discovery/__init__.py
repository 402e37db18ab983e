"""What recurs in a collection of pictures, and where."""
