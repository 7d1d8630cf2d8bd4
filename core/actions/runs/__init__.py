"""Starting, steering and inspecting runs."""
