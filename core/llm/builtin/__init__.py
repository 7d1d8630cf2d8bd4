"""The built-in model, which needs no key: llama.cpp on loopback, in its own process."""
