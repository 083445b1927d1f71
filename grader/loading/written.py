"""Find a written answer in a submission by the visible marker above it."""

PLACEHOLDER = "*Write your answer here.*"


def marker(name: str) -> str:
    """The line that the stub shows directly above the place for the answer."""
    return f"**Your answer ({name}):**"
