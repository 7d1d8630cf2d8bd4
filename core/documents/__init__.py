"""Attachments and written files as text: reading, citing and exporting them."""
