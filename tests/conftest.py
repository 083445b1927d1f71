"""Fixtures for the whole suite."""

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

import grader.cli.main  # noqa: F401  (it makes importing nbformat faster)
from grader.batch.pool import cores

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for another process or for a time limit."""
    return cores() + 1


@pytest.fixture(scope="module")
def warm_sandbox():
    """A sandbox with no `data/` forks its server from a waiting one, which saves starting Python and numpy.

    It is as confined and as empty as a new one. It is not for tests that look for leftover processes.
    """
    from grader.sandbox.launch import Forking

    launch, waiting = Forking.launch, {}

    def fork(data, memory_mb, trusted):
        if data:
            return launch(data, memory_mb, trusted)
        if (memory_mb, trusted) not in waiting:
            waiting[memory_mb, trusted] = launch(None, memory_mb, trusted)
        return waiting[memory_mb, trusted].branch()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Forking, "launch", fork)
        yield
    for server in waiting.values():
        server.close()


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium from the PATH or, with FIREFOX=firefox-esr, that Firefox through WebDriver BiDi."""
    from playwright.sync_api import sync_playwright

    firefox = os.environ.get("FIREFOX")
    # The shell is Chromium without its windows and toolbars, and takes a third of the time.
    chromiums = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    names = [firefox] if firefox else chromiums
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip(f"{names[0]} is not on the PATH")
    with sync_playwright() as playwright:
        if firefox:
            started = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            started = playwright.chromium.launch(
                executable_path=path, args=["--disable-gpu", "--disable-quic"]
            )
        yield started
        started.close()
