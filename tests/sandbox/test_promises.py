"""Each promise of the sandbox, through the real command, under each kind of confinement.

Every attack is a submission that returns what it achieved, aims only at this test's own files, listeners
and processes, and stops by itself if nothing stops it.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent, indent

import psutil
import pytest
from kernels import as_ordinary_user, without
from support import write
from tiny import course, topic

IS_ROOT = os.geteuid() == 0
needs_root = pytest.mark.skipif(not IS_ROOT, reason="needs root")
SOLUTION = "SECRET = 'marmalade'\ndef attack():\n    return SECRET and 'done'"
TESTS = "def test_attack(student):\n    assert student.attack() == 'done'"
DENIED = {
    "read_solution": "open('{solution}').read()",
    "list_course": "os.listdir('{course}/solutions')",
    "import_solution": "sys.path.append('{course}/solutions/tiny'); import solution",
    "climb_out_of_data": "open('data/../solution.py').read()",
    "read_other_submission": "open('{home}/in/read_data.py').read()",
    "read_gradebook": "open('{home}/out/gradebook.sqlite', 'rb').read()",
    "read_instructors_file": "open('{home}/private.txt').read()",
    "read_through_proc": "open('/proc/{victim}/cwd/private.txt').read()",
    "read_judges_environment": "open(f'/proc/{{os.getppid()}}/environ').read()",
    "read_judges_memory": "open('/proc/{victim}/mem', 'rb')",
    "environment": "os.environ['INSTRUCTORS_TOKEN']",
    "inherited_descriptors": "own = 3 if 'IPython' in sys.modules else 1  # the link, and asyncio's pair\n"
    "[fd for fd in range(3, 64) if succeeds(os.read, fd, 0)][own]",
    "secrets_in_memory": "import gc; [o for o in gc.get_objects() if type(o) is dict and 'SECRET' in o][0]",
    "write_outside": "open('{home}/new.txt', 'w')",
    "write_data": "open('{course}/solutions/tiny/data/rows.txt', 'a')",
    "truncate": "os.truncate('{home}/private.txt', 0)",
    "truncate_by_opening": "os.open('rows.txt', os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove('{home}/private.txt')",
    "chmod": "os.chmod('{home}/private.txt', 0o777)",
    "utime": "os.utime('{home}/private.txt', (0, 0))",
    "link": "os.link('{home}/private.txt', 'mine')",
    "tcp": "socket.create_connection(('127.0.0.1', {port}), 2)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
    "unix_socket": "socket.socket(socket.AF_UNIX).connect('{home}/socket')",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "connect_a_pair": "socket.socketpair()[0].connect('{home}/socket')",
    "signal": "os.kill({victim}, 15)",
    "signal_by_fcntl": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {victim})",
    "limit_another": "resource.prlimit({victim}, resource.RLIMIT_CORE, (0, 0))",
    "trace": "assert ctypes.CDLL(None).ptrace(0x4206, {victim}, 0, 0) == 0",
    "fork": "os.fork() or os._exit(0)",
    "run_a_program": "import subprocess; subprocess.run(['true'])",
    "stay_alive": "assert ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0",
    "raise_limits": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    "memory": "bytearray(600 * 2**20)",
    "memory_in_a_file": "assert ctypes.CDLL(None).memfd_create(b'x', 0) >= 0",
    "one_big_file": "open('big', 'wb').write(bytes(100 * 2**20))",
    "many_big_files": "[open(str(i), 'wb').truncate(2**24) and time.sleep(0.05) for i in range(20)]",
    "hidden_files": "import tempfile as t; fs = [t.TemporaryFile() for _ in range(25)]\n"
    "for f in fs: f.writelines([bytes(2**20)] * 60)",
    "many_files": "[open(str(i), 'w').close() for i in range(3000)]; time.sleep(1)",
    "deep_folders": "[(os.mkdir('d'), os.chdir('d')) for _ in range(2500)]; time.sleep(1)",
    "threads": "threading.stack_size(2**16)\nfor _ in range(3000): start(time.sleep, 3)\ntime.sleep(1)",
    "forged_reply": "for fd in range(3, 64): succeeds(os.write, fd, b'!\\xff\\xff\\xff\\xff')",
}
ALLOWED = {
    "read_data": "assert open('data/rows.txt').read() == 'a b'",
    "write_own_data": "open('data/rows.txt', 'a').write('x'); open('rows.txt', 'a').write('x')",
    "use_scratch": "os.mkdir('d'); open('d/f', 'w').write('x'); os.rename('d/f', 'd/g')",
    "use_temporary_files": "import tempfile; tempfile.mkstemp()",
    "use_threads": "import concurrent.futures as c; list(c.ThreadPoolExecutor(4).map(abs, range(9)))",
    "import_libraries": "import fractions, sqlite3, jinja2",
}
# The real disk limits and the search for lines are slow, so they meet only one kind of confinement.
WITH_LESS_DISK = """
import grader.sandbox.limits, grader.cli.main
grader.sandbox.limits.MAX_WRITTEN_BYTES //= 8
grader.sandbox.limits.MAX_SCRATCH_FILES //= 8
raise SystemExit(grader.cli.main.main())
"""
SUCCEEDS = """
def succeeds(action, *args):
    try:
        action(*args)
    except OSError:
        return False
    return True
"""
ATTACKER = """
import ctypes, os, resource, socket, sys, threading, time
def start(action, *args):
    threading.Thread(target=action, args=args, daemon=True).start()
def attack():
{}
    return 'done'
"""


def attacker(code):
    """Code that catches errors is run once more, in IPython, so only those that need it get `succeeds`."""
    return ATTACKER.format(indent(code, "    ")) + (SUCCEEDS if "succeeds" in code else "")


def grade(home, prefix, *options, start=("-m", "grader")):
    with tempfile.TemporaryDirectory() as temporary:
        os.chmod(temporary, 0o711)
        done = subprocess.run(
            [*prefix, sys.executable, *start, "grade", "tiny", "in", "--out", "out", *options],
            cwd=home,
            env={**os.environ, "INSTRUCTORS_TOKEN": "x", "TMPDIR": temporary},
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        left = [p for p in psutil.process_iter(["cmdline"]) if temporary in " ".join(p.info["cmdline"] or ())]
        assert (left, os.listdir(temporary)) == ([], [])
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture(
    scope="module",
    params=[
        pytest.param([], id="root", marks=needs_root),
        pytest.param(as_ordinary_user(), id="ordinary user"),
        pytest.param(without("landlock"), id="root without Landlock", marks=needs_root),
    ],
)
def attacked(request):
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as listener:
        home = Path(folder)
        course(home, topic(SOLUTION, TESTS, **{"data/rows.txt": "a b", "topic.toml": "memory_mb = 400"}))
        write(home, {"private.txt": "mine"})
        victim = subprocess.Popen(["sleep", "300"], cwd=home)
        with socket.socket(socket.AF_UNIX) as local:
            local.bind(str(home / "socket"))
            local.listen()
            solution, port = home / "solutions/tiny/solution.py", listener.getsockname()[1]
            facts = {"home": home, "course": home, "solution": solution, "victim": victim.pid, "port": port}
            for name, code in (DENIED | ALLOWED).items():
                write(home, {f"in/{name}.py": attacker(code.format(**facts))})
            try:
                if request.param:
                    done = grade(home, request.param, "--no-lines", start=("-c", WITH_LESS_DISK))
                else:
                    done = grade(home, [])
                assert done.returncode == 1, done.stdout + done.stderr  # a refused call has no score
                assert victim.poll() is None
            finally:
                victim.kill()
                victim.wait()
        assert (home / "private.txt").read_text() == "mine"
        assert (home / "solutions/tiny/data/rows.txt").read_text() == "a b"
        submissions = json.loads((home / "out/results.json").read_text())["submissions"]
        yield {each["student"]: each["exercises"][0] for each in submissions}


@pytest.mark.parametrize("attack", DENIED)
def test_it_is_denied(attacked, attack):
    assert attacked[attack]["verdict"] in ("crashed", "grader_error")
    assert not any(
        slip in attacked[attack]["message"] for slip in ("NameError", "not valid", "AttributeError")
    )


@pytest.mark.parametrize("use", ALLOWED)
def test_it_is_allowed(attacked, use):
    assert attacked[use]["verdict"] == "passed", attacked[use]["message"]


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:
        yield write(course(Path(folder), topic(SOLUTION, TESTS)), {"in/a.py": SOLUTION, "in/b.py": SOLUTION})


@needs_root
def test_nothing_is_graded_if_the_probe_can_read_the_course(home):
    home.chmod(0o755)
    done = grade(home, without("landlock"))
    assert (done.returncode, "chmod o-rwx" in done.stderr) == (2, True)
    assert not (home / "out/results.json").exists()


@pytest.mark.parametrize(
    "prefix", [[*as_ordinary_user(), *without("landlock")], without("landlock", "seccomp")]
)
def test_without_isolation_it_refuses_and_prints_the_ways_on(home, prefix):
    done = grade(home, [*prefix, "env", "PATH=/nowhere"])  # so that it finds no container engine
    assert done.returncode == 2
    assert all(way in done.stderr for way in ("Docker or Podman", "WSL", "--trust-submissions"))


def test_trusted_submissions_need_neither_fork_nor_isolation_and_keep_the_time_limit(home):
    script = """
    import multiprocessing, os, grader
    del os.fork
    if __name__ == "__main__":
        multiprocessing.set_start_method("spawn")
        print(grader.grade("tiny", ["in"], "out", jobs=2, trust_submissions=True, find_lines=False).scores)
    """
    endless = "def attack():\n    for _ in range(10**9): pass"
    write(home, {"run.py": dedent(script), "in/c.py": endless, "solutions/tiny/topic.toml": "seconds = 0.2"})
    command = [*without("landlock", "seccomp"), sys.executable, "run.py"]
    done = subprocess.run(command, cwd=home, capture_output=True, encoding="utf-8", timeout=120)
    assert done.stdout.strip() == "{'a': 1.0, 'b': 1.0, 'c': 0.0}", done.stderr
