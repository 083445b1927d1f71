"""For imported tests: `nose.tools`, which was unittest's assertions under other names."""

import re
import unittest
from typing import Any

_CASE = unittest.TestCase()
_METHODS = {
    **{re.sub("([A-Z])", r"_\1", name).lower(): name for name in dir(_CASE) if name.startswith("assert")},
    "ok_": "assertTrue",
    "eq_": "assertEqual",
    "assert_equals": "assertEqual",
    "assert_not_equals": "assertNotEqual",
    "assert_almost_equals": "assertAlmostEqual",
}
__all__ = list(_METHODS)


def __getattr__(name: str) -> Any:
    if name not in _METHODS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(_CASE, _METHODS[name])
