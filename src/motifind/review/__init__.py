"""What a person decided about patterns, and the recorded run that the decisions apply to."""
