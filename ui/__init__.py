"""The app's navigation and widgets."""
