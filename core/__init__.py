"""The engine behind the pages and the command. `studio` is its one door."""
