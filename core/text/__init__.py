"""Plain text: wording, tokens, numbers, figures, matching and Markdown."""
