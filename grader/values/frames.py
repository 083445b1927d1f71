"""pandas objects as data. pandas itself is imported only once one of them turns up."""

import re
from functools import cache
from typing import Any

import numpy as np

from grader.values.record import Record, checked

_PLAIN_DTYPE = re.compile(r"str|string|boolean|U?Int\d+|Float\d+|period\[[\w-]+\]")


@cache
def records() -> dict[str, Record]:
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
