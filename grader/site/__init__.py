"""The course's site: the marking application, with students' pages and signing in added.

Read `server.py` first, then `access.py` (who may do what), `served.py` (one topic) and `graders.py`.
"""

USUAL_PORT = 8471
