"""A program runs in a confined process."""
