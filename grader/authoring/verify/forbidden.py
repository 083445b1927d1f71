"""A misspelt name in `forbid` forbids nothing, and no grade would ever show it."""

import builtins
from importlib.util import find_spec
from pkgutil import resolve_name

from grader.authoring.verify.claim import Claim


def forbidden_names_exist(names: tuple[str, ...]) -> Claim:
    problems, notes = [], []
    for name in names:
        first = name.partition(".")[0]
        is_builtin = callable(vars(builtins).get(first))
        if name == first and not (is_builtin or find_spec(first)):
            notes.append(f"{name} is not installed here. Is that the name that it is imported by?")
            continue
        try:
            resolve_name(f"builtins:{name}" if is_builtin else name)
        except (ImportError, AttributeError):
            problems.append(f"topic.toml: there is no {name}. Write it in full, as in numpy.linalg.lstsq.")
    return Claim("every name in forbid exists", problems, notes)
