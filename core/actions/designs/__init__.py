"""Making, editing and reviewing designs."""
