"""Data as it crosses between processes, and how two values are compared. Needs numpy alone."""
