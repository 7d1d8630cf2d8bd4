"""The wire protocols, each behind the interface of `adapter.py`."""
