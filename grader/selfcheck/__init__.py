"""The student's own check, which replays recorded calls."""
