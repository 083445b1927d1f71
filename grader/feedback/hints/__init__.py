"""Diagnoses: each looks for one kind of cause, and gives a hint only if it holds."""
