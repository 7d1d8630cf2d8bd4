"""The database: tables, migrations and the call journal."""
