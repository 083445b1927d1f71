"""Prove a topic: its reference, its stub and its tests."""
