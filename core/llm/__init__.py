"""Talking to models: endpoints, the client, journalled calls, structured replies and prices."""
