"""A failure becomes an explanation: a hint, a small case and a picture. Needs numpy alone."""
