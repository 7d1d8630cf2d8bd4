"""The readers of Microsoft Office, OpenDocument and RTF files."""
