"""The names that NumPy has removed.

A student's NumPy may be older than ours, and what ran there must not fail over a mere spelling. Where a rarer
name is missing, NumPy's own error says that it was removed, and the exercise has no score.
"""

import math
import re
import sys
from typing import Any

import numpy as np

Release = tuple[int, ...]


def _in1d(ar1: Any, ar2: Any, *args: Any, **options: Any) -> Any:
    return np.isin(ar1, ar2, *args, **options).ravel()


def _asfarray(a: Any, dtype: Any = float) -> Any:
    return np.asarray(a, dtype if np.issubdtype(dtype, np.inexact) else float)


_ALIASES = {"complex": complex, "float": float, "int": int, "object": object, "str": str}
_MOVED = ("AxisError", "ComplexWarning", "RankWarning", "VisibleDeprecationWarning")

# By the release that removed them, oldest first. None stands for what our NumPy is too old to have lost.
_REMOVED: dict[Release, dict[str, Any]] = {
    (1, 24): _ALIASES,
    (2, 0): {
        **{name: getattr(np.exceptions, name, None) for name in _MOVED},
        **dict.fromkeys(["Inf", "Infinity", "infty", "PINF"], np.inf),
        **{"NINF": -np.inf, "NaN": np.nan, "NAN": np.nan, "math": math},
        **{"float_": np.float64, "complex_": np.complex128, "string_": np.bytes_, "unicode_": np.str_},
        **{"bool8": np.bool_, "int0": np.intp, "uint0": np.uintp, "mat": np.asmatrix, "asfarray": _asfarray},
        **{"product": np.prod, "cumproduct": np.cumprod, "round_": np.round},
        **{"alltrue": np.all, "sometrue": np.any},
    },
    (2, 4): {"trapz": getattr(np, "trapezoid", None), "in1d": _in1d},
    (2, 5): {"row_stack": np.vstack},
}
_NEVER_EXPORTED = {*_ALIASES, "math"}  # by `import *`
_MISSING = {name: each for names in _REMOVED.values() for name, each in names.items() if name not in vars(np)}

_ASKED_FOR = re.compile(r"\b(?:np|numpy)(?: import)?\W{1,3}(?=(\w+))")
_IMPORTS_ALL = re.compile(r"(?:numpy|pylab) +import *\*|%pylab")


def restore() -> None:
    vars(np).update(_MISSING)
    np.__all__.extend(_MISSING.keys() - _NEVER_EXPORTED)


def take_back(release: Release) -> None:
    """Keep only the old names that this release had, also in pylab, which copies NumPy's names."""
    gone = {name for each, names in _REMOVED.items() if each <= release for name in names if name in _MISSING}
    np.__all__[:] = [name for name in np.__all__ if name not in gone]
    for module in filter(None, map(sys.modules.get, ("numpy", "pylab", "matplotlib.pylab"))):
        for name in gone:
            vars(module).pop(name, None)


def releases_that_matter(code: str) -> list[Release]:
    """Those that removed a name which the code asks NumPy for, or which `import *` may put in its way.

    With NumPy 1, `from numpy import *` replaces itertools' `product`. With 2.0 it does not.
    """
    used = set(_ASKED_FOR.findall(code))
    if _IMPORTS_ALL.search(code):
        used |= set(re.findall(r"\w+", code)) - _NEVER_EXPORTED
    return [release for release, names in _REMOVED.items() if used & names.keys() & _MISSING.keys()]
