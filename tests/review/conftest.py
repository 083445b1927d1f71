"""The marking page, as the real command or in a thread, and browser tabs that show it."""

import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from grader.review.app import create_app
from grader.review.context import ServerState
from grader.review.guard import protect
from grader.review.local import Keys

expect.set_options(timeout=30_000)


@dataclass
class Server:
    process: subprocess.Popen
    url: str  # with the token
    errors: str = ""

    @property
    def origin(self):
        return self.url.partition("/?")[0]

    def stop(self):
        self.process.terminate()
        self.errors = self.process.communicate(timeout=60)[1]
        assert "Traceback" not in self.errors, self.errors
        return self.process.returncode


@pytest.fixture
def review():
    """Starts `grader review` in a process of its own."""
    servers = []

    def start(folder, *options, browser=None):
        command = [sys.executable, "-m", "grader", "review", folder, "--port", "0", *options]
        command += [] if browser else ["--no-browser"]
        env = {**os.environ, "BROWSER": browser or ""}
        process = subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"
        )
        found = re.search(r"http://127\.0\.0\.1:\d+/\?token=\S+", process.stdout.readline())
        assert found, process.communicate(timeout=60)
        servers.append(Server(process, found[0]))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.stop()


@pytest.fixture
def address():
    """Serves the same application from a thread, which starts at once but writes no sheets."""

    def serve(folder, marker="Ada", anonymous=False):
        state, keys = ServerState(folder), Keys()
        state.publisher.close()
        app = create_app(lambda: state, MARKER=marker, ANONYMOUS=anonymous)
        protect(app, keys.admit)
        server = make_server("127.0.0.1", 0, app, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}/?token={keys.token}"

    with ExitStack() as stack:
        yield serve


@pytest.fixture(scope="module")
def spare_tabs(browser):
    """A tab is slow to open, so tests hand theirs on. Each server's port has a storage of its own."""
    return []


@pytest.fixture
def visit(browser, spare_tabs):
    """Open an address as a new marker would, with no cookies. No script on the page may fail."""
    tabs, failures = [], []

    def open_page(url):
        tabs.append(page := spare_tabs.pop() if spare_tabs else browser.new_page())
        page.set_viewport_size({"width": 1000, "height": 700})
        page.context.clear_cookies()
        page.on("pageerror", lambda error: failures.append(error))
        page.goto(url)
        return page

    yield open_page
    spare_tabs += tabs
    # Firefox reports it as an error when a report's policy stops it from fetching an icon.
    assert not [failure for failure in failures if "favicon.ico" not in failure.message]
