"""The model that needs no key: llama.cpp on loopback, in a process of its own."""
