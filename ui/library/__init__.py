"""The Library page's tabs, lists and dialogs."""
