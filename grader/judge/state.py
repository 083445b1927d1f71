"""Find the state that a test can reach, so that nothing one student causes is seen by the next.

Whatever is not known to be harmless counts against the test: these are allow-lists.
"""

import builtins
import dis
import os
import random
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from datetime import date, timedelta
from functools import lru_cache, partial
from numbers import Number
from pathlib import Path, PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.loading.names import package
from grader.loading.slicer import PURE

_CONSTANTS: tuple[type, ...] = (
    *(Number, str, bytes, type(None), range, slice),
    *(np.generic, np.dtype, date, timedelta, PurePath, re.Pattern),
)
_COPYABLE = (np.ndarray, np.random.Generator, np.random.RandomState, random.Random, np.polynomial.Polynomial)
_ONLY_COMPUTE = PURE | {"grader", "pytest", "_pytest", "builtins", "_functools", "_operator", "_collections"}
_BUILTINS_THAT_COMPUTE = {
    *("abs", "all", "any", "ascii", "bin", "callable", "chr", "divmod", "format", "getattr", "hasattr"),
    *("hex", "isinstance", "issubclass", "iter", "len", "max", "min", "next", "oct", "ord", "pow", "print"),
    *("repr", "round", "sorted", "sum", "Ellipsis", "NotImplemented"),
    *(name for name, value in vars(builtins).items() if isinstance(value, type)),
}


class ReachableState:
    """The variables that some of the author's functions and values can reach, with their first values.

    From `roots`, it follows containers, the author's classes and modules, and the globals, defaults and
    closures of the author's functions. The author's code is that which lies under `folder`.
    """

    def __init__(self, roots: Iterable[Any], folder: Path) -> None:
        self.only_computes = True  # it draws, calls and compares, so only the student's replies vary it
        self.is_restorable = True  # `restore` can put all of its state back
        self._authors_files = (f"{folder}{os.sep}", "<ipython")
        self._seen: dict[int, Any] = {}
        self._code: dict[int, Any] = {}  # the modules, classes and functions, which are never copied
        self._modules: list[ModuleType] = []  # the author's
        self._mentioned: set[str] = set()  # every name and attribute in the author's functions
        self._namespaces: dict[int, tuple[Any, set[str]]] = {}  # each with the names that it had at first
        self._setters: dict[tuple[int, str], Callable[[Any], None]] = {}  # one for each variable
        self._values: list[Any] = []  # likewise
        self._visit(list(roots))
        count = 0
        while count != len(self._seen):  # `table` of `helpers.table` may be mentioned in any function
            count = len(self._seen)
            for module in list(self._modules):
                self._add_names(vars(module), self._mentioned)
        self._values = self._copies() if self.is_restorable else []

    def restore(self) -> None:
        for holder, names in self._namespaces.values():
            for name in _contents(holder).keys() - names:
                holder.pop(name) if isinstance(holder, dict) else delattr(holder, name)
        for put, value in zip(self._setters.values(), self._copies(), strict=True):
            put(value)

    def _copies(self) -> list[Any]:
        return deepcopy(self._values, dict(self._code))

    def _visit(self, value: Any) -> None:
        if isinstance(value, _CONSTANTS) or id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if type(value) in (list, tuple, set, frozenset, dict):
            for item in [*value, *(value.values() if isinstance(value, dict) else ())]:
                self._visit(item)
        elif isinstance(value, ModuleType | staticmethod | classmethod | property) or _is_unbound(value):
            self._code[id(value)] = value
            self._visit_code(value)
        elif not (isinstance(value, _COPYABLE) or hasattr(type(value), "to_numpy")):
            self.only_computes = self.is_restorable = False

    def _visit_code(self, value: Any) -> None:
        if isinstance(value, ModuleType):
            if value.__name__ == "solution" or self._is_authors(value):
                self._modules.append(value)
                self.is_restorable &= value.__name__ != "solution"  # its names are made on demand
            else:
                self._use_library(value.__name__)
        elif isinstance(value, staticmethod | classmethod | property):
            self._visit(value.fget if isinstance(value, property) else value.__func__)
        elif isinstance(value, FunctionType) and value.__code__.co_filename.startswith(self._authors_files):
            self._visit_function(value)
        elif isinstance(value, type) and (
            value.__module__ == "__main__" or self._is_authors(sys.modules.get(value.__module__))
        ):
            members = (name for name, each in vars(value).items() if name[:2] != "__" or callable(each))
            self._add_names(value, members)
            self._visit(value.__bases__)
        else:
            self._use_library(getattr(value, "__module__", None) or "numpy")  # a ufunc may name none

    def _visit_function(self, function: FunctionType) -> None:
        for instruction, name in _names_used(function.__code__):
            self._mentioned.add(name)
            if instruction == "IMPORT_NAME":
                self._use_library(name)
            elif instruction.endswith("_GLOBAL"):
                self._add_names(function.__globals__, [name])
                self.only_computes &= name in function.__globals__ or name in _BUILTINS_THAT_COMPUTE
        self._add_names(function, vars(function))
        for name in ("__defaults__", "__kwdefaults__"):
            if defaults := getattr(function, name):
                self._add_variable(function, name, defaults)
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the cell is empty
                self._add_variable(cell, "cell_contents", cell.cell_contents)

    def _use_library(self, module: str) -> None:
        self.only_computes &= package(module) in _ONLY_COMPUTE

    def _add_names(self, holder: Any, names: Iterable[str]) -> None:
        """`holder` is a module's globals, a class or a function."""
        contents = _contents(holder)
        self._namespaces.setdefault(id(holder), (holder, set(contents)))
        for name in (contents.keys() & names) - {"pytestmark"}:
            self._add_variable(holder, name, contents[name])

    def _add_variable(self, holder: Any, name: str, value: Any) -> None:
        if (id(holder), name) not in self._setters:
            put = dict.__setitem__ if isinstance(holder, dict) else setattr
            self._setters[id(holder), name] = partial(put, holder, name)
            self._values.append(value)
            self._visit(value)

    def _is_authors(self, module: ModuleType | None) -> bool:
        """None stands for one of the author's, since those are unloaded after collection."""
        return module is None or str(vars(module).get("__file__")).startswith(self._authors_files)


def _contents(holder: Any) -> Any:
    return holder if isinstance(holder, dict) else vars(holder)


def _is_unbound(value: Any) -> bool:
    """A function or class, but no method that is bound to an object, such as `random.Random(4).random`."""
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType | None)
    return isinstance(value, FunctionType | type | np.ufunc | type(np.sum))


@lru_cache(maxsize=256)
def _names_used(code: CodeType) -> list[tuple[str, str]]:
    """Each instruction that takes a name, with that name, in this code and the functions inside it."""
    own = [(each.opname, each.argval) for each in dis.get_instructions(code) if each.opcode in dis.hasname]
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return own + [pair for each in inner for pair in _names_used(each)]
