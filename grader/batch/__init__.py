"""A whole class goes through every stage, on all cores or on a cluster."""
