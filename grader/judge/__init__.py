"""pytest and the reference turn a running program into a result."""
