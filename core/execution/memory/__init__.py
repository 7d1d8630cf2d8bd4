"""The method's three memories: short-term, long-term and dynamic."""
