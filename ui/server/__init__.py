"""The web server around the pages: shared state, guards, sign-in routes and the HTTP API."""
