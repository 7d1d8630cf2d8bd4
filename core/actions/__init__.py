"""All that a person can do, whether from a page or a command. These classes are not part of the public API."""
