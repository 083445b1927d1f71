"""How a command is declared, and the options that several commands share."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from grader.errors import GradewellError

Args = argparse.Namespace
Run = Callable[[Args], int]  # gives the exit status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GradewellError(f"{message} (see '{self.prog} --help')")


PARSER = _Parser("grader", description="Grade Python notebooks, and write the courses they come from.")
_SUBPARSERS = PARSER.add_subparsers(title="commands", metavar="COMMAND", required=True)
COMMANDS: dict[str, Run] = {}


class Option:
    """Takes what argparse's `add_argument` takes. A positional one with a default may be left out."""

    def __init__(self, name: str, metavar: str | None, help: str | None = None, **settings: Any) -> None:
        self.name = name
        self.settings: dict[str, Any] = {"help": help, **settings} | ({"metavar": metavar} if metavar else {})


def command(name: str, job: str, *options: Option, **texts: Any) -> Callable[[Run], Run]:
    """Make a function the command `grader NAME`. `texts` are argparse's `usage` and `epilog`."""
    parser = _SUBPARSERS.add_parser(name, help=job, description=f"{job[0].upper()}{job[1:]}.", **texts)
    for option in options:
        action = parser.add_argument(option.name, **option.settings)
        action.required = action.required and action.default is None
    return lambda run: COMMANDS.setdefault(name, run)


def flag(name: str, help: str) -> Option:
    return Option(name, None, help, action="store_true")


def path(name: str, metavar: str, help: str, **settings: Any) -> Option:
    return Option(name, metavar, help, type=Path, **settings)


def count(name: str, metavar: str, help: str, default: int | None = None) -> Option:
    return Option(name, metavar, help, type=_positive, default=default)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


COURSE = path("--course", "DIR", "the folder with solutions/ (default: here)", default=Path())
TERM_FOLDER = path("folder", "DIR", "the folder with one for each topic's grades")
_EXTRAS = {
    "flask": "review",
    "werkzeug": "review",
    "waitress": "review",
    "authlib": "oidc",
    "requests": "oidc",
}


@contextmanager
def needing_extras(what: str) -> Iterator[None]:
    """Say how to install an optional library that the block finds missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if extra := _EXTRAS.get((error.name or "").partition(".")[0]):
            advice = f'In a clone of Gradewell, run: pip install ".[{extra}]"'
            raise GradewellError(f"{what} needs {error.name}. {advice}") from error
        raise
