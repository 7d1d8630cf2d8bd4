"""The plan as a diagram that the user works on, for the Design page and the Run page."""
