"""The app's shell and widgets."""
