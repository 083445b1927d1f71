"""Hints for the exceptions that beginners meet most."""

import re
import sys

from grader.feedback.diagnosis import Diagnosis
from grader.feedback.observation import Hint, general
from grader.i18n import _

LIBRARIES = {"np", "numpy", "pd", "pandas", "plt", "scipy", "sp", "stats", "sklearn"}
COMMON_WORDS = {"array", "code", "copy", "grp", "numbers", "string", "test", "token", "types"}  # also modules
MISCALL = r"TypeError: (?:[\w<>]+\.)*(\w+)\(\) (missing \d+ required|takes |got an unexpected)"


def crash(diagnosis: Diagnosis) -> Hint | None:
    outcome, call = diagnosis.failure.outcome, diagnosis.failure.call
    if outcome is None or outcome.error is None:
        return None
    text = f"{''.join(outcome.error.kinds[:1])[:80]}: {outcome.error.message[:300]}"
    if found := re.match(r"NameError: name '(\w+)' is not defined", text):
        return _undefined(found[1])
    found, own = re.match(MISCALL, text), call and call.name.rpartition(".")[2]
    has_begun = any(own in function.split(".") for _file, _line, function in outcome.error.frames)
    if found and found[1] == own and not has_begun:  # once it runs, the call that does not fit is its own
        advice = _(
            "Your function's parameters do not fit the call. Keep the `def` line as the exercise gives it."
        )
        return general("signature", advice)
    hints = (general(kind, advice) for (kind, sign), advice in _signs().items() if re.search(sign, text))
    return next(hints, None)


def _undefined(name: str) -> Hint:
    if name in LIBRARIES or name in sys.stdlib_module_names - COMMON_WORDS:
        text = _(
            "`{name}` has not been imported. Restart the kernel and run all cells to see this for yourself."
        )
        return general("import", text.format(name=name))
    text = _(
        "Your code uses `{name}`, which does not exist when it is graded. Check its spelling; "
        "if it is a variable from another cell, use your function's own parameters instead."
    )
    return general("undefined", text.format(name=name))


def _signs() -> dict[tuple[str, str], str]:
    """The hint for each kind of crash, by its name and how its message reads."""
    return {
        ("unassigned", r"^UnboundLocalError"): _(
            "A variable is used before it has a value: no line that sets it has run yet for this input."
        ),
        ("arguments", MISCALL): _(
            "A call does not fit the function that it calls. Compare what it passes with what that one takes."
        ),
        ("import", r"^(ModuleNotFound|Import)Error"): _(
            "Something that you import is not there when your work is graded. Use what the exercise imports."
        ),
        ("scalar-only", r"only (length-1|size-1|0-dimensional) arrays can be converted"): _(
            "An array reached something that takes one number only, such as `float` or a function of `math`. "
            "numpy's functions work on every entry."
        ),
        ("array-condition", r"truth value of an? \w+ .*is ambiguous"): _(
            "A whole array is used as one condition, in `if`, `and`, `or`, `max` or `min`. "
            "Decide entry by entry, or say whether all or any of the entries must hold."
        ),
        (
            "matrix-shapes",
            r"matmul: Input operand|shapes .* not aligned|Incompatible dimensions|solve1?: Input operand",
        ): _(
            "Two shapes do not fit in a matrix product: the inner lengths must be equal. "
            "Write down each factor's shape, and check their order and any transpose."
        ),
        ("broadcast-shapes", r"could not (be )?broadcast|non-broadcastable"): _(
            "Two arrays that are combined entry by entry have shapes that do not fit. numpy lines up "
            "their last axes. Write down each shape, and check whether a matrix product is meant."
        ),
        (
            "join-shapes",
            r"all the input array|cannot reshape array|setting an array element with a sequence",
        ): _("An array is being put into a shape that it does not fit. Write down the shape of each piece."),
        (
            "axis",
            r"^AxisError|too many indices|invalid index to scalar|0-d array|unsized object|at least two-dim",
        ): _("Your code expects a value to have more axes than it has. Check its shape at that line."),
        ("singular", r"Singular matrix|must be square"): _(
            "The matrix that you invert or solve with has no inverse. Check how it is built, and its shape."
        ),
        ("power", r"bitwise_xor|operand type\(s\) for \^"): _(
            "In Python `^` is not a power. Powers are written with `**`."
        ),
        ("integers", r"Cannot cast ufunc .* to dtype\('int|Integers to negative integer powers"): _(
            "An array of integers cannot hold fractions. Work with a new array of floats."
        ),
        (
            "float-index",
            r"cannot be interpreted as an integer|indices must be|arrays used as indices|only integers?\b",
        ): _("An index or a count must be a whole number, and here it is not. Check its type at that line."),
        ("index", r"^IndexError.*out of (bounds|range)"): _(
            "An index lies outside the list or array. Compare it with the length at that moment."
        ),
        ("key", r"^KeyError"): _(
            "A key or a column that you look up is not there. Check its spelling, and that it has been added."
        ),
        ("none", r"'NoneType'|NoneType\b"): _(
            "A value here is `None`. That is what a function gives if it reaches no `return`, "
            "and what `append`, `remove`, `sort` and `reverse` always give."
        ),
        ("not-callable", r"object is not callable"): _(
            "Something that is not a function is followed by round brackets. "
            "Look for a missing `*`, for `()` in place of `[]`, or for a variable named like a function."
        ),
        (
            "list",
            r"'list' object has no attribute '(shape|T|sum|mean|dot|reshape)'|multiply sequence by non-int",
        ): _("A plain list is used as if it were a numpy array. Lists do no arithmetic."),
        ("uncalled", r"'(builtin_function_or_method|function|method)'"): _(
            "A function or method is used as if it were a value. Check the round brackets of its call."
        ),
        (
            "not-a-sequence",
            r"'(numpy\.)?(float|int)\d*' (object is not (iterable|subscriptable)|has no len)",
        ): _("A single number is used where a list or an array is needed. Check each value at that line."),
        ("attribute", r"^AttributeError: (module|'numpy)"): _(
            "That name does not exist in the library as it is installed here. "
            "Check its spelling in the manual."
        ),
        ("unpack", r"values to unpack"): _(
            "The number of names on the left of `=` is not the number of values on the right."
        ),
        ("overflow", r"^OverflowError"): _(
            "A number grows too large to hold. Rearrange the formula so that no step makes a huge value."
        ),
        ("domain", r"^ZeroDivisionError|math domain error|expected a (positive|nonnegative) input"): _(
            "Your code divides by zero, or takes a logarithm or root where there is none. "
            "Which input leads there?"
        ),
        ("recursion", r"^RecursionError"): _(
            "A function calls itself without end. Does each call bring it nearer to a case that stops it?"
        ),
        ("outside", r"^FileNotFoundError"): _(
            "Your code opens a file that is not there when it is graded. Work from your arguments, "
            "or from a path such as `data/NAME` if the assignment came with files."
        ),
        ("outside", r"^EOFError"): _(
            "Your code reads the keyboard. When it is graded, it has its arguments to work from."
        ),
    }
