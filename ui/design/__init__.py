"""The widgets of the Design page."""
