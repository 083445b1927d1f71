"""Decide whether one process can answer for all exercises without one of them affecting another."""

from collections.abc import Collection

from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import BORROWED, Effects, Trait
from grader.loading.scanning.forms import Form
from grader.loading.slicing.outline import Outline, is_global_stream

_UNSETTLING = vocabulary.SETTINGS | vocabulary.BACK_DOORS


def is_stateless(program: Outline, functions: Collection[str]) -> bool:
    """True if the statements touch nothing outside the namespace, and no call can reach a mutable global."""
    if not program.data.isdisjoint(functions) or program.bound_in_calls:
        return False
    renamed = {name for effects in program.effects for name in effects.renames}
    for statement in program.statements:
        effects = statement.effects
        lasting = effects.traits - {Trait.RESTLESS}
        if statement.form is Form.IMPORT:
            lasting.discard(Trait.WRITES_ANYTHING)
        is_class = statement.defines and statement.defines not in effects.functions  # it stores into `self`
        if (
            lasting
            or (BORROWED in effects.patches and not is_class)  # it may have been handed a library
            or not program.are_known(effects.imports, vocabulary.CALM)
            or any(
                is_global_stream(each) or each.rpartition(".")[2] in _UNSETTLING for each in effects.imports
            )
            or not program.data.isdisjoint(effects.reads_later)
            or (effects.patches - {BORROWED} - program.data and not _sets_print_options(effects))
            or not renamed.isdisjoint(effects.patches)
            or (effects.imports and effects.patches)
        ):
            return False
    return True


def makes_only_data(effects: Effects) -> bool:
    """A graded value that is data is copied for each test. An instance, iterator or closure is not."""
    return Trait.RESTLESS not in effects.traits and effects.functions <= effects.binds


def _sets_print_options(effects: Effects) -> bool:
    """Many lessons open with it, and every exercise that uses numpy runs it alike."""
    return not effects.binds and [call.method for call in effects.calls] == ["set_printoptions"]
