"""What each old test takes from the notebook, and whether it is as strict outside the student's process."""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.authoring.importers.assignment import Block, Code, OldAssignment, OldTest, statements_in
from grader.authoring.importers.nose import STAND_IN
from grader.course.lesson import Definition, is_import
from grader.loading.names import Function, Names, names_in, package, span, walk

# An outside test may only compute with what the student's code returns. Whatever else it did (patch, inspect,
# look at a file or a figure) would happen in the wrong process, where it might pass for everyone.
_MODULES = """cmath collections copy datetime decimal fractions functools hashlib itertools json math numbers
    numpy operator pandas pytest random re scipy statistics string types unittest"""
_REFLECTIVE = "__import__ delattr dir display eval exec get_ipython globals id input locals open setattr vars"
_COMPUTING_MODULES, _COMPUTING_BUILTINS = set(_MODULES.split()), vars(builtins).keys() - _REFLECTIVE.split()
_NOT_COMPUTING = re.compile(  # the parts of those modules that patch, watch, or use files
    r"mock|.*[wW]arns|errstate|.*share.*memory|base|assertIs(Not)?|load\w*|read_\w+|\w*from(file|txt)|__(?!doc|name).*"
)
_CONSTANTS = {"np", "np.array"}
_OUR_NAMES = {"student", "award", "share", "shows"}


@dataclass(frozen=True, eq=False)
class OldStatement:
    """A top-level statement of the notebook."""

    block: Block
    node: ast.stmt
    names: Names
    source: str

    @property
    def is_import(self) -> bool:
        return is_import(self.node) or (isinstance(self.node, ast.Assign) and STAND_IN in self.source)

    @property
    def is_trusted(self) -> bool:
        """Whether the old tool ran the instructor's own version of it, whatever a student did to theirs."""
        return not isinstance(self.block, Code) or self.block.locked

    @property
    def is_solved(self) -> bool:
        first, last = span(self.node)
        return isinstance(self.block, Code) and any(first <= line <= last for line in self.block.solved)

    @property
    def is_hidden(self) -> bool:
        return isinstance(self.block, OldTest) and self.source not in map(ast.unparse, self.block.visible)


@dataclass
class Needs:
    copied: list[OldStatement]  # imports, helpers and constants that the test repeats
    asked: set[str]  # the names that it takes from the student's notebook
    answers: list[str]  # those of them that students write
    inside: bool


def free_names(nodes: Iterable[ast.stmt]) -> set[str]:
    """The global names that these statements read, and have not bound by then."""
    free, bound, later = set[str](), set[str](), set[str]()
    for node in nodes:
        names = names_in(node)
        own = names.binds if hasattr(node, "body") else set()  # a loop reads the names that it binds
        free |= names.reads - bound - own
        bound |= names.binds
        later |= names.reads_later
    return free | (later - bound)


class NeedsFinder:
    """Follows the notebook's names from cell to cell. `modules` names the course's own."""

    def __init__(self, assignment: OldAssignment, modules: set[str]) -> None:
        by_block = {
            block: [OldStatement(block, n, names_in(n), ast.unparse(n)) for n in statements_in(block)]
            for block in assignment.blocks
        }
        self._modules, self._all = modules, [each for own in by_block.values() for each in own]
        lesson = [each for each in self._all if isinstance(each.block, Code)]
        self._answers = {name for s in lesson if s.is_solved and not s.is_import for name in s.names.binds}
        self._may_change = {name for s in self._all for name in s.names.changes | s.names.hands_over}
        self._may_change |= {name for s in lesson if not s.is_trusted for name in s.names.mentions}
        self._read_in_calls = {name for s in lesson for name in s.names.reads_later}
        drawing = (s for s in lesson if isinstance(s.node, Definition) and "random" in s.source)
        self._drawing = {name for s in drawing for name in s.names.binds}  # a seed outside misses these
        self._origins: dict[str, list[OldStatement]] = defaultdict(list)  # what gives each name its value
        self.needs: dict[OldTest, Needs] = {}
        for block, own in by_block.items():
            if isinstance(block, OldTest):
                self.needs[block] = self._follow(block, own)
            if not isinstance(block, OldTest) or block.is_cell:
                for statement in own:
                    self._bind(statement)

    def _bind(self, statement: OldStatement) -> None:
        for name in statement.names.binds:
            earlier = self._origins[name] if statement.is_import else []
            if not (statement.is_solved and earlier and earlier[-1].is_import):  # students need not repeat it
                kept = (each for each in earlier if each.source.startswith(f"import {name}."))
                self._origins[name] = [*kept, statement]  # `import a.b` adds to `import a.c`

    def _follow(self, test: OldTest, own: list[OldStatement]) -> Needs:
        """Each name that the test reads is copied into it, is a builtin, or is asked of the student."""
        copied, asked, inside = set[OldStatement](), set[str](), False
        for name in (waiting := sorted(free_names(each.node for each in own))):
            origins = self._origins[name]
            if origins and self._can_be_copied(origins[-1], name):
                copied.update(origins)
                waiting += free_names(each.node for each in origins).difference(waiting)
            elif not origins and name in vars(builtins):
                inside |= name not in _COMPUTING_BUILTINS
            else:
                asked.add(name)
                inside |= not origins or origins[-1].is_import  # only the real namespace will do
                if origins and isinstance(giver := origins[-1].block, OldTest):
                    inside = self.needs[giver].inside = True  # two tests share a variable
        bound = {name for each in own if not each.is_import for name in each.names.binds}
        sets_their_global = test.is_cell and bool(bound & self._read_in_calls)
        seeds_their_draws = bool(asked & self._drawing) and any("seed(" in case.source for case in test.cases)
        only_computes = is_plain(test) and all(_only_computes([*copied, *own], asked | _OUR_NAMES))
        inside |= sets_their_global or seeds_their_draws or not only_computes
        return Needs(sorted(copied, key=self._all.index), asked, sorted(asked & self._answers), inside)

    def _can_be_copied(self, origin: OldStatement, name: str) -> bool:
        """Whether repeating the statement gives `name` the value that it had, and tells no secret."""
        if origin.is_import:
            is_library = self._modules.isdisjoint(map(package, origin.names.imports))
            return isinstance(origin.block, OldTest) or (is_library and not origin.is_solved)
        if not origin.is_trusted or origin.is_hidden:
            return False
        if isinstance(origin.node, Function):
            return not origin.names.binds_later
        is_constant = origin.names.dotted | origin.names.reads <= _CONSTANTS
        return isinstance(origin.node, ast.Assign) and is_constant and name not in self._may_change


def is_plain(test: OldTest) -> bool:
    """Python without magics. A doctest's output must come from a last expression, on lines of its own."""
    try:
        ends = [(case, next(reversed(ast.parse(case.source).body), None)) for case in test.cases]
    except SyntaxError:
        return False
    return all(not last.col_offset if isinstance(last, ast.Expr) else not case.output for case, last in ends)


def _only_computes(code: list[OldStatement], taken: set[str]) -> Iterator[bool]:
    """An answer for each part of the code. It must not bind the names in `taken`."""
    for module in (module for statement in code for module in statement.names.imports):
        yield package(module) in _COMPUTING_MODULES
        yield not any(map(_NOT_COMPUTING.fullmatch, module.split(".")))
    for node in walk(statement.node for statement in code):
        match node:
            case ast.Global() | ast.Delete() | ast.Await() | ast.alias("*"):
                yield False
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                yield False
            case ast.Attribute(attr=name):
                yield not _NOT_COMPUTING.fullmatch(name)
            case ast.Compare(ops=[ast.Is() | ast.IsNot()], comparators=[other]):
                yield isinstance(other, ast.Constant) or ast.unparse(other) in _COMPUTING_BUILTINS
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.alias(name):
                yield name not in taken
            case _ if isinstance(node, Definition):
                yield node.name not in taken
