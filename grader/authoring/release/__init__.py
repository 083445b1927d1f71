"""Turn a topic into what its students get."""
