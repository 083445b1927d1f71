"""Turn an assignment written for nbgrader or Otter into a topic."""
