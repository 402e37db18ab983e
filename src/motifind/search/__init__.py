"""Where else an object is."""
