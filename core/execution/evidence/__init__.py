"""Fields with questions: values that are read from the attachments, each with a quote that code has found."""
