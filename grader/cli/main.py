"""Parse the command line and run one command.

A command imports what it needs when it runs, so that none waits for the libraries of another.
"""

import gc
import io
import os
import sys
from collections.abc import Sequence

from grader.cli import grading, records, serving, writing  # noqa: F401  (they declare the commands)
from grader.cli.options import COMMANDS, PARSER, Args, Run
from grader.errors import GradewellError, nearest
from grader.text import printable

# JupyterLab installs this. nbformat has no use for it, but would spend over a second importing it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def parse(argv: Sequence[str]) -> tuple[Run, Args]:
    if argv and argv[0] not in (*COMMANDS, "-h", "--help"):
        raise GradewellError(f"There is no command {argv[0]!r}. {nearest(argv[0], COMMANDS)}")
    args = PARSER.parse_args(argv or ["--help"])
    return COMMANDS[argv[0]], args


def _complain(message: str) -> None:
    print("grader:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # we use the cores for students, not for matrices
    gc.set_threshold(5_000)  # most of what a command allocates is libraries, which stay
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_c_locale = stream.encoding == "ascii"  # its terminal most likely shows UTF-8 all the same
            stream.reconfigure(encoding="utf-8" if is_c_locale else None, errors="backslashreplace")
    try:
        run, args = parse(sys.argv[1:] if argv is None else argv)
        return run(args)
    except GradewellError as error:
        _complain(str(error))
        return error.status
    except BrokenPipeError:  # piped into `head`, say
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        _complain(f"{where}{error.strerror or error}")
        return 2 if isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError) else 1
    except KeyboardInterrupt:
        _complain("interrupted. Run the same command to carry on.")
        return 130
    finally:
        gc.freeze()  # or the interpreter would spend a while on a last collection
