"""The marking application. `grader review` serves it to one local user, and `site/` adds students to it.

Read `app.py` first, then `guard.py` (what every request must pass) and `view.py` (what a marker sees).
"""
