"""A reader for each format of document. They run in the process that `core.tools.reader` starts."""
