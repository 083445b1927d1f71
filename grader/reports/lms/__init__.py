"""Grades and feedback, in the files that an LMS takes."""
