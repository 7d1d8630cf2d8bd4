"""The adapter for OpenAI Responses, Anthropic Messages and Gemini, over the model layer of pydantic-ai."""
