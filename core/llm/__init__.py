"""Model access: endpoints, the client, journalled calls, structured replies and prices."""
