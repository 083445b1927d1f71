"""Functions that are copied into an imported test file, so that students' kernels have them too.

Each is copied without the rest of this file, so it has its own imports.
"""

from collections.abc import Callable


def run_cell(student: object, source: str, keep_names: bool = True) -> object:
    """Run code as a cell of the student's notebook, and return the value that it ends with."""
    import ast
    import textwrap

    names = vars(student) if keep_names else dict(vars(student))
    cell = ast.parse(textwrap.dedent(source))
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if cell.body and isinstance(statement := cell.body[-1], ast.Expr):
        cell.body, last = cell.body[:-1], statement.value
    exec(compile(cell, "<test>", "exec"), names)
    return eval(compile(ast.Expression(last), "<test>", "eval"), names)


def shows(compute: "Callable[[], object]", expected: str) -> bool:
    """Whether `compute()` prints and shows this, as in a doctest. NumPy's `np.True_` counts as `True`."""
    import contextlib
    import doctest
    import io
    import re

    def plain(text: str) -> str:
        return (
            re.sub(r"np\.(?:(True|False)_|(?:u?int|float|str_)\d*\((.*?)\))", r"\1\2", text).rstrip() + "\n"
        )

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        value = compute()
    shown = printed.getvalue() + ("" if value is None else repr(value))
    return doctest.OutputChecker().check_output(plain(expected), plain(shown), 0)


def share(value: object, points: float) -> float:
    """In nbgrader, a test cell that ends in a number earns that many of its points."""
    import numbers

    if isinstance(value, numbers.Real) and not isinstance(value, bool) and 0 <= float(value) < points:
        return float(value) / points
    return 1
