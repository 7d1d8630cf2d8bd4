"""The predefined toolset, and the attachments that tools read."""
