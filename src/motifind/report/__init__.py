"""Results as HTML pages that open offline."""
