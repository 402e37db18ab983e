"""The browser app: a JSON API over the public API, and the static files that call it."""
