"""Building a step's prompts within the model's context, and tracking what they showed."""
