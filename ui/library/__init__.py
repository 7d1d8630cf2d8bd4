"""The tabs of the Library page, and what can be done to what is on them."""
