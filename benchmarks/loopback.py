"""A real Dask scheduler and workers on this machine's loopback address, with no dashboard."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from benchmarks.measure import environment


def wait_until(holds: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s")
        time.sleep(0.05)


class Cluster:
    """The workers keep their temporary files in `temp`."""

    def __init__(self, folder: Path, env: Mapping[str, str] = {}, protocol: str = "tcp") -> None:
        self.folder, self.temp, self.protocol = folder, folder / "temp", protocol
        self.temp.mkdir(parents=True)
        self.env = {**environment(), **env, "TMPDIR": str(self.temp)}
        self.workers: list[subprocess.Popen[bytes]] = []
        card = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", str(card), env={})
        try:
            wait_until(lambda: card.exists() and card.read_bytes().rstrip().endswith(b"}"))
        except BaseException:
            self.__exit__()
            raise
        self.address: str = json.loads(card.read_bytes())["address"]

    def add_worker(
        self, threads: int = 1, env: Mapping[str, str] = {}, prefix: Sequence[str] = (), nanny: bool = False
    ) -> subprocess.Popen[bytes]:
        """Without a nanny, a killed worker stays dead."""
        log, joined = self.folder / "log", b"Registered to:"
        before = log.read_bytes().count(joined)
        options = f"--nthreads={threads}", "--nanny" if nanny else "--no-nanny"
        self.workers.append(self._start("worker", self.address, *options, env=env, prefix=prefix))
        wait_until(lambda: log.read_bytes().count(joined) > before)
        return self.workers[-1]

    def _start(
        self, role: str, *options: str, env: Mapping[str, str], prefix: Sequence[str] = ()
    ) -> subprocess.Popen[bytes]:
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*prefix, sys.executable, "-m", "dask", role, *options, *local, "--protocol", self.protocol]
        with (self.folder / "log").open("ab") as log:
            return subprocess.Popen(command, cwd=self.folder, env={**self.env, **env}, stdout=log, stderr=log)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        for process in (*self.workers, self.scheduler):
            process.kill()
            process.wait()
