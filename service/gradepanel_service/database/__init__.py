"""The connection, the base of all tables, and migrations. Each feature has its own `tables.py`."""
