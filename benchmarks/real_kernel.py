"""Grade a class twice, with Gradewell and in real Jupyter kernels, and list where the two disagree.

Each submission gets a kernel and a folder of its own. All its cells are run, whatever they raise. Then the
topic's tests are called in that kernel, with its namespace as `student`, which must be their only argument.
To save start-up time, the kernels are forked from one process that has imported the usual libraries.
"""

import gc
import hashlib
import importlib
import json
import os
import resource
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

import grader

OFFLINE = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
PRELOADED = """
    numpy pandas matplotlib.pyplot sklearn.linear_model pytest sqlite3
    ipykernel.debugger ipykernel.kernelapp tornado.platform.asyncio IPython.core.completerlib
    IPython.core.debugger IPython.core.magics.execution IPython.core.oinspect IPython.extensions.storemagic
"""
OPTIONS = ("--HistoryManager.hist_file=:memory:", "--InteractiveShell.xmode=Minimal")  # nobody reads either
ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # the kernel would set it too late
    "OMP_NUM_THREADS": "1",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",
}
CELL_SECONDS = 30  # of CPU; then the cell is interrupted
KERNEL_SECONDS = 300  # of CPU, or of silence; then the kernel is killed
KERNEL_BYTES = 4 << 30
PASSED = "passed"


@dataclass(frozen=True)
class Checks:
    """A topic's test functions by exercise, and the CPU time that each exercise may take."""

    tests: dict[str, list[Any]]
    seconds: float

    def run(self, exercise: str) -> str:
        """Called in the kernel. Gives PASSED, or why not."""
        try:
            _interrupt_after(self.seconds)
            for test in self.tests[exercise]:
                test(sys.modules["__main__"])
        except BaseException as error:
            return f"{type(error).__name__} {error}"[:120].strip().replace("\n", " ")
        finally:
            _interrupt_after(0)
        return PASSED


@dataclass(frozen=True)
class Pair:
    """One student's exercise, as the kernel and as Gradewell see it."""

    student: str
    exercise: str
    kernel: str  # PASSED, or why not
    verdict: str
    message: str
    helped: bool  # graded with the reference's answer to an earlier exercise, which a kernel never does

    @property
    def agrees(self) -> bool:
        """No score is never agreement: a person would have to step in."""
        return self.verdict != "grader_error" and (self.kernel == PASSED) == (self.verdict == PASSED)

    def __str__(self) -> str:
        graded = f"{self.verdict} {'by follow-through ' * self.helped}{self.message[:200]}".strip()
        return f"{self.student} / {self.exercise}: kernel: {self.kernel}; graded: {graded}"


def compare(
    topic: Path, submissions: Path, cache: Path, *, offline: bool = True, jobs: int | None = None
) -> tuple[list[Pair], float]:
    """Every student's exercises, and the CPU seconds that Gradewell took to grade them.

    `submissions` holds a folder for each student, with `<topic>.ipynb` or `<topic>.py` and their other files.
    `cache` keeps what the kernels said. With `offline`, their only network is loopback.
    """
    cache.mkdir(parents=True, exist_ok=True)
    lesson = _digest(topic)
    students = sorted(submissions.iterdir())
    kept = {folder.name: cache.resolve() / f"{_digest(folder, lesson)}.json" for folder in students}
    todo = {str(kept[each.name]): str(each.resolve()) for each in students if not kept[each.name].exists()}
    if todo:
        command = [*(OFFLINE if offline else ()), sys.executable, __file__, str(topic.resolve())]
        subprocess.run(command, input=json.dumps(todo), text=True, check=True, env=os.environ | ENVIRONMENT)

    with tempfile.TemporaryDirectory() as out:
        before = sum(os.times()[:4])
        summary = grader.grade(
            topic.name, submissions, out, course=topic.parent.parent, seed=7, jobs=jobs, find_lines=False
        )
        seconds = sum(os.times()[:4]) - before
        standings = {standing.student: standing for standing in summary.standings()}

    pairs = []
    for student, path in kept.items():
        results = {item.name: item.result for item in standings[student].items}
        for exercise, said in json.loads(path.read_text()).items():
            result = results.get(exercise)
            verdict, message = (
                (result.verdict, result.obstacle or result.message) if result else ("unreadable", "")
            )
            pairs.append(
                Pair(student, exercise, said, str(verdict), message, bool(result and result.helped_by))
            )
    return pairs, seconds


def report(name: str, pairs: Sequence[Pair], seconds: float) -> None:
    """Print a line of figures, and a line for each disagreement."""
    differing = [pair for pair in pairs if not pair.agrees]
    print(
        f"{name}: {len({pair.student for pair in pairs})} submissions, {len(pairs)} answers, "
        f"{sum(pair.kernel == PASSED for pair in pairs)} right in the kernel, {len(differing)} disagree; "
        f"graded in {seconds:.1f} s of CPU",
        *differing,
        sep="\n  ",
        flush=True,
    )


def _digest(folder: Path, salt: str = "") -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    listed = [(str(path.relative_to(folder)), hashlib.sha256(path.read_bytes()).digest()) for path in files]
    return hashlib.sha256(repr((salt, listed)).encode()).hexdigest()


def _interrupt_after(seconds: float) -> None:
    """Ctrl-C after this much CPU time, and again each second in case it is caught. 0 calls it off."""
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)


def _become_kernel(connection: Path, checks: Checks) -> NoReturn:
    from ipykernel.kernelapp import IPKernelApp

    try:
        os.setsid()
        resource.setrlimit(resource.RLIMIT_CPU, (KERNEL_SECONDS, KERNEL_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (KERNEL_BYTES, KERNEL_BYTES))
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        os.chdir(connection.parent / "work")
        app: Any = IPKernelApp.instance()
        app.initialize(["-f", str(connection), *OPTIONS])
        app.shell.events.register("pre_run_cell", lambda _: _interrupt_after(CELL_SECONDS))
        app.shell.events.register("post_run_cell", lambda _: _interrupt_after(0))
        app.shell.check_exercise = checks.run
        app.start()
    finally:
        os._exit(1)


@contextmanager
def _kernel(home: Path, checks: Checks) -> Iterator[Any]:
    """A function that sends a request to a new kernel and gives its reply, or {} once the kernel is dead."""
    import zmq
    from jupyter_client.connect import write_connection_file
    from jupyter_client.session import Session

    _, info = write_connection_file(str(home / "k.json"), ip=str(home / "k"), transport="ipc", key=b"key")
    pid = os.fork()
    if pid == 0:
        _become_kernel(home / "k.json", checks)
    session: Any = Session(key=b"key")

    def execute(code: str, **options: Any) -> dict[str, Any]:
        request = {"code": code, "silent": False, "allow_stdin": False, "stop_on_error": False, **options}
        session.send(shell, "execute_request", request)
        for _ in range(KERNEL_SECONDS):
            if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                return {}
            if shell.poll(1000):
                return dict(session.recv(shell)[1]["content"])
        os.killpg(pid, signal.SIGKILL)
        return {}

    try:
        with zmq.Context() as context, context.socket(zmq.DEALER) as shell:
            shell.linger, shell.reconnect_ivl = 0, 10
            shell.connect(f"ipc://{info['ip']}-{info['shell_port']}")
            yield execute
    finally:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _cells(folder: Path, name: str) -> list[str]:
    if (script := folder / f"{name}.py").exists():
        return [script.read_text(encoding="utf-8")]
    cells = json.loads((folder / f"{name}.ipynb").read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def _run(topic: Path, submission: Path, checks: Checks) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as home:
        if (topic / "data").exists():
            for place in ("work", "work/data"):  # Gradewell promises both NAME and data/NAME
                shutil.copytree(topic / "data", Path(home, place))
        shutil.copytree(submission, Path(home, "work"), dirs_exist_ok=True)
        with _kernel(Path(home), checks) as execute:
            for cell in _cells(submission, topic.name):
                execute(cell)
            said = dict.fromkeys(checks.tests, "the kernel died")
            for exercise in checks.tests:
                asked = {"said": f"__import__('IPython').get_ipython().check_exercise({exercise!r})"}
                if reply := execute("", silent=True, user_expressions=asked):
                    said[exercise] = reply["user_expressions"]["said"]["data"]["text/plain"][1:-1]
            return said


def _checks(topic: Path) -> Checks:
    tests: dict[str, list[Any]] = {}
    with warnings.catch_warnings(action="ignore"):  # outside a pytest run, the marks are unknown
        for name, test in runpy.run_path(str(topic / f"test_{topic.name}.py")).items():
            if name.startswith("test_"):
                tests.setdefault(test.pytestmark[0].args[0], []).append(test)
    settings = tomllib.loads("".join(path.read_text() for path in topic.glob("topic.toml")))
    return Checks(tests, settings.get("seconds", 5))


def _run_all(topic: Path, todo: dict[str, str]) -> None:
    """Run each submission of {file for the outcome: submission's folder}."""
    del sys.path[0]  # this file's folder, which a student's kernel would not have
    with tempfile.TemporaryDirectory() as os.environ["IPYTHONDIR"]:
        for name in PRELOADED.split():
            importlib.import_module(name)
        checks = _checks(topic)
        gc.freeze()  # or each kernel's collector would copy every page
        for outcome, submission in todo.items():
            Path(outcome).write_text(json.dumps(_run(topic, Path(submission), checks)))


if __name__ == "__main__":
    _run_all(Path(sys.argv[1]), json.load(sys.stdin))
