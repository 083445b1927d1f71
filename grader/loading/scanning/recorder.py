"""The bookkeeping of a walk through one statement: its scopes, and the names read and stored in them."""

import ast
from collections.abc import Iterable
from typing import Any

from grader.loading import limits
from grader.loading.scanning.effects import BORROWED, Effects, Scope, Trait
from grader.loading.scanning.forms import ANYTHING, last_name

Roots = frozenset[str]  # the names whose objects a value may be, hold or be part of
NOTHING: Roots = frozenset()
UNKNOWN: Roots = frozenset([BORROWED])
_MAX_ROOTS = 30


class Recorder:
    """A subclass's `on_` methods record what each node does. For an expression, they return its roots."""

    def __init__(self) -> None:
        self.total = Effects()
        self.allowance = limits.Allowance()
        self.scope = Scope()
        self.scopes = [self.scope]
        self.assigned: list[set[str]] = [set()]  # by block: globals that the statement has surely set by now

    def visit(self, node: ast.AST) -> Roots:
        self.allowance.nodes -= 1
        return getattr(self, f"on_{type(node).__name__}", self.children)(node) or NOTHING

    def each(self, nodes: Iterable[ast.AST | None]) -> Roots:
        roots = NOTHING
        for node in nodes:
            if node is not None and (found := self.visit(node)):
                roots = self.join(roots, found) if roots else found
        return roots

    def join(self, some: Roots, others: Roots) -> Roots:
        roots = some | others
        if len(roots) > _MAX_ROOTS:
            self.scope.seen.shares |= roots
            return UNKNOWN
        return roots

    def children(self, node: ast.AST) -> Roots:
        return self.each(ast.iter_child_nodes(node))

    def block(self, body: Iterable[ast.AST]) -> Roots:
        """Code that may not run, or not to its end."""
        self.assigned.append(set())
        roots = self.each(body)
        self.assigned.pop()
        return roots

    def enter(self, *, deferred: bool = False, **kind: Any) -> Scope:
        outer = self.scope
        self.allowance.costly -= 1
        self.scope = Scope(outer, deferred or outer.deferred, **kind)
        self.scopes.append(self.scope)
        return outer

    def read(self, name: str) -> Roots:
        scope = self.scope
        scope.seen.mentions.add(name)
        if scope.deferred or not any(name in block for block in self.assigned):
            scope.seen.reads.add(name)
        return frozenset((name,))

    def bind(self, name: str, roots: Roots = NOTHING, origin: str = ANYTHING) -> None:
        self.allowance.nodes -= 1
        self.scope.bound.add(name)
        if roots:
            self.scope.borrowed.add(name)
            self.scope.seen.shares |= roots
        if self.scope.parent is None:
            self.assigned[-1].add(name)
            self.total.origins.setdefault(name, set()).add(origin)

    def store(self, target: ast.expr, roots: Roots, origin: str = ANYTHING) -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, roots, origin)
        elif isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self.store(part, roots, origin)
        elif isinstance(target, ast.Starred):
            self.store(target.value, roots)
        elif isinstance(target, ast.Subscript) and (name := self.global_key(target.value, target.slice)):
            self.scope.declared.add(name)
            self.bind(name, roots)
        elif isinstance(target, ast.Subscript | ast.Attribute):
            self.store_into(target, roots)

    def store_into(self, target: ast.Subscript | ast.Attribute, roots: Roots) -> None:
        seen, holder = self.scope.seen, self.visit(target.value)
        seen.shares |= holder | roots
        if isinstance(target.value, ast.Name):
            seen.fills |= holder
        else:
            seen.changes |= holder | UNKNOWN
        if isinstance(target, ast.Subscript):
            self.visit(target.slice)
        root = target.value
        while isinstance(root, ast.Subscript | ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and (isinstance(target, ast.Attribute) or root is not target.value):
            seen.patches.add(root.id)
        elif isinstance(target, ast.Attribute):
            seen.patches.add(BORROWED)
        if last_name(root) in ("cls", "type"):
            self.total.traits.add(Trait.KEEPS_STATE)

    def rename(self, target: ast.expr, value: ast.expr) -> None:
        values = value.elts if isinstance(value, ast.Tuple | ast.List) else [value]
        if isinstance(target, ast.Name) and (names := [v.id for v in values if isinstance(v, ast.Name)]):
            self.scope.seen.renames.update(names, [target.id])

    def global_key(self, holder: ast.expr, key: ast.expr) -> str:
        """The `x` of `globals()["x"]`."""
        match holder, key:
            case ast.Call(ast.Name("globals"), []), ast.Constant(str(name)):
                return name
        return ""
