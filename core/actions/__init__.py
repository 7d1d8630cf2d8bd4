"""The user actions that the app and the CLI share. These classes are not part of the public API."""
