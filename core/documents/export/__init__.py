"""Writing a result as a Word or PDF file."""
