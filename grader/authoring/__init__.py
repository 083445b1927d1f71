"""Tools for a course's author: start, import, release, prove and package topics."""
