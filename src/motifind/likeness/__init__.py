"""Things of one kind, found by tokens that have no pose and so without any rigid transform."""
