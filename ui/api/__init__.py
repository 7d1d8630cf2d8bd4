"""The HTTP API, on the app's own port."""
