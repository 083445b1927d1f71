import logging

import pytest


@pytest.fixture(autouse=True)
def no_step_gives_up(caplog):
    """`explain` survives a step that raises, but no test here may make one raise."""
    caplog.set_level(logging.DEBUG, "grader.feedback")
    yield
    for record in caplog.get_records("call"):
        if record.name.startswith("grader.feedback"):
            raise record.exc_info[1]
