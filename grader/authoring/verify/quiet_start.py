"""Imported only by the fork server, and first: Ctrl+C ends its other imports without a traceback."""

import signal

signal.signal(signal.SIGINT, signal.SIG_DFL)
