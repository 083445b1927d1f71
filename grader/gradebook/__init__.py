"""Results, marks and their history, kept in SQLite."""
