"""For tests of what a function prints or draws."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from grader.values.figures import Chart, drawn_by


def printed(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> str:
    """Call `function`, and return what it printed."""
    with redirect_stdout(io.StringIO()) as output:
        function(*args, **kwargs)
    return output.getvalue()


def plotted(function: Any, /, *args: Any, **kwargs: Any) -> list[Chart]:
    """Call the student's or the reference's `function`, and return the data on each of the axes it drew."""
    draw = function._plot if hasattr(type(function), "_plot") else drawn_by(function)  # a proxy, or not
    return draw(*args, **kwargs)
