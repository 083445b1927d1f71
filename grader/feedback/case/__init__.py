"""The failing case: made small, then put into words and tables."""
