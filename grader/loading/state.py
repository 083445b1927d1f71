"""Decide whether one process can answer for all exercises without one of them affecting another."""

from collections.abc import Collection

from grader.loading import vocabulary
from grader.loading.effects import BORROWED, Trait
from grader.loading.forms import Form
from grader.loading.influence import Influence, is_global_stream
from grader.loading.statements import Statement


def is_stateless(influence: Influence, positions: Collection[int], functions: Collection[str]) -> bool:
    """True if the statements touch nothing outside the namespace, and no call can reach a mutable global."""
    statements = [influence.statements[position] for position in sorted(positions)]
    kept = Influence(statements, influence.helpers)
    if not kept.data.isdisjoint(functions):
        return False
    for statement in statements:
        effects = statement.effects
        allowed = (
            {Trait.RESTLESS, Trait.WRITES_ANYTHING} if statement.form is Form.IMPORT else {Trait.RESTLESS}
        )
        if (
            effects.traits - allowed
            or effects.binds_later
            or not kept.are_known(effects.imports, vocabulary.CALM)
            or any(map(is_global_stream, effects.imports))
            or any(module.rpartition(".")[2] in _UNSETTLING for module in effects.imports)
            or not kept.data.isdisjoint(effects.reads_later)
            or (effects.patches - {BORROWED} - kept.data and not _sets_print_options(statement))
        ):
            return False
    return True


def _sets_print_options(statement: Statement) -> bool:
    """Many lessons open with it, and every exercise that uses numpy runs it alike."""
    effects = statement.effects
    return not effects.binds and [call.method for call in effects.calls] == ["set_printoptions"]


_UNSETTLING = vocabulary.SETTINGS | vocabulary.BACK_DOORS
