"""From aligned instances to the outline of what they share."""
