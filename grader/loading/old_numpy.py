"""The names that NumPy 2 no longer has.

A student's NumPy may be older than ours, and what ran there must not fail over a mere spelling.
"""

import math
import re
import sys

_RENAMED = {"trapz": "trapezoid", "mat": "asmatrix", "product": "prod", "cumproduct": "cumprod"}
_RENAMED |= {"row_stack": "vstack", "float_": "float64", "NaN": "nan", "Inf": "inf", "infty": "inf"}
_ALIASES = {"float": float, "int": int, "math": math}  # `import *` never gave these

_NAMED = re.compile(rf"\b(?:np|numpy)(?: import)?\W{{1,3}}(?:{'|'.join(_RENAMED | _ALIASES)})\b")
_IMPORTS_ALL = re.compile(r"(?:numpy|pylab) +import *\*|%pylab")
_BARE = re.compile(rf"\b(?:{'|'.join(_RENAMED)})\b")

_restored: dict[str, object] = {}


def restore() -> None:
    import numpy as np  # only reading a notebook does not need it

    renamed = {old: vars(np)[new] for old, new in _RENAMED.items() if old not in vars(np)}
    _restored.update(renamed | _ALIASES)
    vars(np).update(_restored)
    np.__all__.extend(renamed)


def take_back() -> None:
    """Undo `restore`, also in pylab, which copies NumPy's names."""
    import numpy as np

    np.__all__[:] = [name for name in np.__all__ if name not in _restored]
    for module in filter(None, map(sys.modules.get, ("numpy", "pylab", "matplotlib.pylab"))):
        for name in _restored:
            vars(module).pop(name, None)


def may_matter(code: str) -> bool:
    """Whether it asks NumPy for one, or `import *` may put one in place of, say, itertools' `product`."""
    return bool(_NAMED.search(code) or (_IMPORTS_ALL.search(code) and _BARE.search(code)))
