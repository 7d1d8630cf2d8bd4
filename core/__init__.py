"""The engine behind the pages and the command. Every action is reached through `studio`."""
