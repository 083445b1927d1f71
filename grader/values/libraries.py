"""The values of pandas, torch, scipy and sympy as data. A library is imported when first needed."""

import re
from functools import cache
from typing import Any

import numpy as np

from grader.values.record import Record, checked

MAX_SPARSE_SIDE = 10_000_000
_SPARSE_FORMATS = ("csr", "csc", "coo", "lil", "dok")
_PLAIN_DTYPE = re.compile(r"str|string|boolean|U?Int\d+|Float\d+|period\[[\w-]+\]")


@cache
def _pandas() -> dict[str, Record]:
    import pandas as pd

    def _values(column: Any) -> Any:
        return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array

    def _column(values: Any) -> Any:
        return checked(values, np.ndarray | pd.api.extensions.ExtensionArray)

    def _series(values: Any, index: Any = None, name: Any = None) -> Any:
        return pd.Series(_column(values), checked(index, pd.Index | None), values.dtype, name)

    def _frame(columns: list[Any], index: Any, labels: Any) -> Any:
        frame = pd.DataFrame(dict(enumerate(map(_series, checked(columns, list)))), pd.RangeIndex(len(index)))
        if any(len(column) != len(index) for column in columns):
            raise ValueError("ragged")
        frame.index, frame.columns = checked(index, pd.Index), checked(labels, pd.Index)
        return frame

    def _extension(items: list[Any], dtype: str) -> Any:
        return pd.array(checked(items, list), dtype=dtype if _PLAIN_DTYPE.fullmatch(dtype) else None)

    return {
        "pandas frame": Record(
            pd.DataFrame, lambda f: ([_values(column) for _, column in f.items()], f.index, f.columns), _frame
        ),
        "pandas series": Record(pd.Series, lambda s: (_values(s), s.index, s.name), _series),
        "pandas levels": Record(
            pd.MultiIndex,
            lambda i: ([i.get_level_values(level) for level in range(i.nlevels)],),
            lambda levels: pd.MultiIndex.from_arrays([checked(level, pd.Index) for level in levels]),
        ),
        "pandas range": Record(
            pd.RangeIndex,
            lambda i: (range(i.start, i.stop, i.step), i.name),
            lambda span, name: pd.RangeIndex.from_range(checked(span, range), name),
        ),
        "pandas index": Record(
            pd.Index,
            lambda i: (_values(i), i.name),
            lambda values, name: pd.Index(_column(values), values.dtype, name=name, tupleize_cols=False),
        ),
        "pandas categories": Record(
            pd.Categorical,
            lambda c: (c.codes, c.categories, c.ordered),
            lambda codes, names, ordered: pd.Categorical.from_codes(_column(codes), names, ordered),
        ),
        "pandas array": Record(
            pd.api.extensions.ExtensionArray, lambda a: (list(a), str(a.dtype)), _extension
        ),
        "pandas NA": Record(type(pd.NA), lambda _: (), lambda: pd.NA),
        "pandas NaT": Record(type(pd.NaT), lambda _: (), lambda: pd.NaT),
        "pandas timestamp": Record(
            pd.Timestamp, lambda t: (t.isoformat(),), lambda text: pd.Timestamp(checked(text, str)[:50])
        ),
        "pandas timedelta": Record(pd.Timedelta, lambda t: (t.to_timedelta64(),), pd.Timedelta),
        "pandas period": Record(
            pd.Period, lambda p: (p.ordinal, p.freqstr), lambda n, freq: pd.Period(ordinal=n, freq=freq[:20])
        ),
        "pandas interval": Record(pd.Interval, lambda i: (i.left, i.right, i.closed), pd.Interval),
    }


@cache
def _torch() -> dict[str, Record]:
    import torch

    def tensor(entries: Any, requires_grad: Any) -> Any:
        return torch.from_numpy(checked(entries, np.ndarray)).requires_grad_(checked(requires_grad, bool))

    return {
        "torch tensor": Record(
            torch.Tensor, lambda t: (t.detach().to_dense().numpy(), t.requires_grad), tensor
        ),
        "torch dtype": Record(
            torch.dtype, lambda t: (str(t)[6:],), lambda name: checked(vars(torch)[name], torch.dtype)
        ),
    }


@cache
def _scipy() -> dict[str, Record]:
    from scipy import sparse

    def parts(matrix: Any) -> tuple[Any, ...]:
        entries, layout = matrix.tocoo(), matrix.format if matrix.format in _SPARSE_FORMATS else "csr"
        return entries.data, entries.row, entries.col, matrix.shape, layout, sparse.isspmatrix(matrix)

    def build(data: Any, rows: Any, columns: Any, shape: Any, layout: str, is_matrix: bool) -> Any:
        if layout not in _SPARSE_FORMATS or max(shape) > MAX_SPARSE_SIDE:
            raise ValueError("too large")
        kind = sparse.coo_matrix if is_matrix else sparse.coo_array  # these check their indices
        return kind((data, (rows, columns)[-len(shape) :]), shape=shape).asformat(layout)

    return {"scipy sparse": Record((sparse.spmatrix, sparse.sparray), parts, build)}


@cache
def _sympy() -> dict[str, Record]:
    """Nothing here hands text to sympy, which would evaluate it."""
    import sympy

    def expressions(values: Any) -> list[Any]:
        return [checked(value, sympy.Basic) for value in values]

    def take_apart(value: Any) -> tuple[Any, ...]:
        name = type(value).__name__
        if value.is_Atom:  # pi, oo, true and the like
            return str(value).lower() if value.is_Boolean else name, None
        return (name, list(value.args))

    def put_together(name: str, args: Any) -> Any:
        if args is None:
            return checked(getattr(sympy.S, name), sympy.Basic)
        kind = vars(sympy).get(name)
        is_known = isinstance(kind, type) and issubclass(kind, sympy.Basic)
        return (kind if is_known else sympy.Function(checked(name, str)))(*expressions(args))

    return {
        "sympy rational": Record(
            sympy.Rational,
            lambda r: (r.p, r.q),
            lambda p, q: sympy.Rational(checked(p, int), checked(q, int)),
        ),
        "sympy float": Record(sympy.Float, lambda x: (float(x),), lambda x: sympy.Float(checked(x, float))),
        "sympy symbol": Record(
            sympy.Symbol,
            lambda s: (s.name, s.assumptions0),
            lambda name, facts: sympy.Symbol(checked(name, str), **checked(facts, dict)),
        ),
        "sympy matrix": Record(
            sympy.MatrixBase,
            lambda m: (m.rows, m.cols, list(m)),
            lambda rows, columns, items: sympy.Matrix(
                checked(rows, int), checked(columns, int), expressions(items)
            ),
        ),
        "sympy expression": Record(
            (sympy.Expr, sympy.Tuple, sympy.logic.boolalg.Boolean), take_apart, put_together
        ),
    }


def library_records(library: str) -> dict[str, Record]:
    """Empty for any other library. Each record's name starts with its library's."""
    records = _LIBRARIES.get(library)
    return records() if records else {}


_LIBRARIES = {"pandas": _pandas, "torch": _torch, "scipy": _scipy, "sympy": _sympy}
