"""The `grader` command without the start of a new Python, for tests in which that is not the point."""

import io
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from grader.cli.main import main


def grader_here(*args, cwd="."):
    with chdir(cwd), redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([str(each) for each in args])
    return CompletedProcess(args, status, out.getvalue(), err.getvalue())
