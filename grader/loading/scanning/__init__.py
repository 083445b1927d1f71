"""What one statement reads, binds and changes."""
