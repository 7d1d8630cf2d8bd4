"""A result as a document that can be sent: Word, PDF or a web page."""
