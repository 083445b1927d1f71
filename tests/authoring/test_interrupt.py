"""Ctrl+C, as a terminal sends it: to every process of the command."""

import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest
from support import ROOT


def is_loading_numpy(process):
    return "forkserver" in " ".join(process.cmdline()) and any(
        "numpy" in m.path for m in process.memory_maps()
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the fork server")
def test_verify_ends_without_a_traceback_while_its_server_loads():
    with subprocess.Popen(
        [sys.executable, "-m", "grader", "verify", "lwr"],
        cwd=ROOT,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.default_int_handler),
    ) as command:
        while command.poll() is None and not any(
            map(is_loading_numpy, psutil.Process(command.pid).children())
        ):
            time.sleep(0.01)
        os.killpg(command.pid, signal.SIGINT)
        said = command.communicate(timeout=120)[1]
    assert command.returncode == 130
    assert "interrupted" in said and "Traceback" not in said
