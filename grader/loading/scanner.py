"""Walk one statement's tree, once, to collect its effects."""

import ast
from collections.abc import Callable, Iterable
from typing import Any

from grader.loading import limits, vocabulary
from grader.loading.effects import BORROWED, Call, Effects, Scope, Trait
from grader.loading.forms import Function, last_name
from grader.loading.traits import patches_its_root, traits_of_call, traits_of_path

Roots = frozenset[str]  # the names whose objects a value may be, hold or be part of
NOTHING: Roots = frozenset()
UNKNOWN: Roots = frozenset([BORROWED])
_MAX_ROOTS = 30


def scan(statement: ast.stmt) -> Effects:
    scanner = _Scanner()
    scanner.visit(statement)
    total = scanner.total
    for scope in scanner.scopes:
        scope.report(total)
    total.shares |= total.binds | total.binds_later
    if BORROWED in total.patches:
        total.patches |= total.renames
    return total


class _Scanner:
    """Each `on_` method records what its node does. For an expression it returns the value's roots."""

    def __init__(self) -> None:
        self.total = Effects()
        self.scope = Scope()
        self.scopes = [self.scope]
        self.assigned: list[set[str]] = [set()]  # by block: globals that the statement has surely set by now

    def visit(self, node: ast.AST) -> Roots:
        return _HANDLERS.get(type(node), _Scanner.children)(self, node) or NOTHING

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
        self.scope = Scope(outer, deferred or outer.deferred, **kind)
        self.scopes.append(self.scope)
        return outer

    # Names

    def read(self, name: str) -> Roots:
        scope = self.scope
        scope.seen.mentions.add(name)
        if scope.deferred or not any(name in block for block in self.assigned):
            scope.seen.reads.add(name)
        return frozenset((name,))

    def bind(self, name: str, roots: Roots = NOTHING) -> None:
        self.scope.bound.add(name)
        if roots:
            self.scope.borrowed.add(name)
            self.scope.seen.shares |= roots
        if self.scope.parent is None:
            self.assigned[-1].add(name)

    def store(self, target: ast.expr, roots: Roots) -> None:
        if isinstance(target, ast.Name):
            self.bind(target.id, roots)
        elif isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self.store(part, roots)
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
        seen.changes |= holder if isinstance(target.value, ast.Name) else holder | UNKNOWN
        if isinstance(target, ast.Subscript):
            self.visit(target.slice)
        root = target.value
        while isinstance(root, ast.Subscript | ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and (isinstance(target, ast.Attribute) or root is not target.value):
            seen.patches.add(root.id)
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

    def on_Name(self, node: ast.Name) -> Roots:
        self.scope.seen.inspects.add(node.id)
        if node.id in ("exec", "eval", "globals"):
            self.total.traits |= {Trait.READS_ANYTHING, Trait.WRITES_ANYTHING}
        elif node.id in vocabulary.BACK_DOORS:
            self.total.traits.add(Trait.KEEPS_STATE)
        return self.read(node.id)

    def on_Global(self, node: ast.Global) -> None:
        self.scope.declared.update(node.names)

    def on_Nonlocal(self, _node: ast.Nonlocal) -> None:
        self.total.traits |= {Trait.KEEPS_STATE, Trait.RESTLESS}

    def on_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) and node.module else ""
        for alias in node.names:
            imported = (prefix + alias.name).removesuffix(".*")
            self.total.imports.add(imported)
            if imported.partition(".")[0] not in vocabulary.WELL_KNOWN:
                self.total.traits |= {Trait.READS_FILES, Trait.RESTLESS}
            if imported.startswith("__main__"):
                self.total.traits |= {Trait.READS_ANYTHING, Trait.WRITES_ANYTHING}
            if alias.name == "*":
                self.total.traits.add(Trait.WRITES_ANYTHING)
            else:
                self.bind(alias.asname or alias.name.partition(".")[0], UNKNOWN)

    on_ImportFrom = on_Import

    # Statements

    def on_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self.on_Call(node.value, discarded=True)
        else:
            self.visit(node.value)

    def on_Assign(self, node: ast.Assign) -> None:
        roots = self.visit(node.value)
        for target in node.targets:
            self.store(target, roots)
            self.rename(target, node.value)

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        if node.value:
            self.store(node.target, self.visit(node.value))

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        changed = self.visit(node.target)
        self.scope.seen.changes |= changed
        self.scope.seen.shares.update(changed, self.visit(node.value))
        self.store(node.target, NOTHING)

    def on_Delete(self, node: ast.Delete) -> None:
        self.each(node.targets)
        for target in node.targets:
            self.store(target, NOTHING)

    def on_Return(self, node: ast.Return | ast.Yield | ast.YieldFrom) -> Roots:
        self.scope.seen.shares.update(self.each([node.value]))
        if not isinstance(node, ast.Return):
            self.total.traits.add(Trait.RESTLESS)
        return UNKNOWN

    on_Yield = on_YieldFrom = on_Return

    def on_For(self, node: ast.For | ast.AsyncFor) -> None:
        roots = self.consume(node.iter)
        self.assigned.append(set())
        self.store(node.target, roots)
        self.rename(node.target, node.iter)
        self.each(node.body)
        self.assigned.pop()
        self.block(node.orelse)

    on_AsyncFor = on_For

    def on_If(self, node: ast.If | ast.While) -> None:
        self.visit(node.test)
        self.block(node.body)
        self.block(node.orelse)

    on_While = on_If

    def on_Try(self, node: ast.Try | ast.TryStar) -> None:
        for body in (node.body + node.orelse, *([handler] for handler in node.handlers), node.finalbody):
            self.block(body)

    on_TryStar = on_Try

    def on_With(self, node: ast.With | ast.AsyncWith) -> None:
        for item in node.items:
            roots = self.visit(item.context_expr)
            if item.optional_vars:
                self.store(item.optional_vars, roots | UNKNOWN)
        self.block(node.body)

    on_AsyncWith = on_With

    def on_Match(self, node: ast.Match) -> None:
        self.scope.seen.shares.update(self.visit(node.subject))
        for case in node.cases:
            self.block([case])

    def on_MatchAs(self, node: ast.AST) -> None:
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self.bind(name, UNKNOWN)
        limits.check_keywords(getattr(node, "kwd_attrs", ()))
        self.children(node)

    on_MatchStar = on_MatchMapping = on_MatchClass = on_ExceptHandler = on_MatchAs

    def on_TypeAlias(self, node: Any) -> None:
        self.store(node.name, self.visit(node.value))

    # Scopes

    def on_FunctionDef(self, node: Function | ast.Lambda) -> Roots:
        spec = node.args
        parameters = [
            *spec.posonlyargs,
            *spec.args,
            *spec.kwonlyargs,
            *filter(None, [spec.vararg, spec.kwarg]),
        ]
        defaults = self.each([*spec.defaults, *spec.kw_defaults])
        self.each([getattr(node, "returns", None), *(parameter.annotation for parameter in parameters)])
        outer = self.enter(deferred=True)
        for parameter in parameters:
            self.bind(parameter.arg, UNKNOWN)
        if isinstance(node, ast.Lambda):
            self.scope.seen.shares.update(self.visit(node.body))
            self.scope = outer
            self.total.functions.add("<lambda>")
        else:
            self.each(node.body)
            self.scope = outer
            self.total.functions.add(node.name)
            self.define(node, defaults)
        return defaults | UNKNOWN

    on_AsyncFunctionDef = on_Lambda = on_FunctionDef

    def on_ClassDef(self, node: ast.ClassDef) -> None:
        limits.check_keywords(node.keywords)
        bases = self.each([*node.bases, *node.keywords])
        outer = self.enter(is_class=True)
        self.each(node.body)
        self.scope = outer
        self.total.traits.add(Trait.RESTLESS)
        self.define(node, bases)

    def define(self, node: Function | ast.ClassDef, roots: Roots) -> None:
        for decorator in node.decorator_list:
            if last_name(decorator) in vocabulary.PLAIN_DECORATORS:
                self.visit(decorator)
            else:
                roots |= self.on_Call(ast.Call(decorator, [], []))
        self.bind(node.name, roots | UNKNOWN)

    def on_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> Roots:
        roots = self.consume(node.generators[0].iter)
        self.scope.seen.shares |= roots
        outer = self.enter(is_comprehension=True)
        for index, loop in enumerate(node.generators):
            self.store(loop.target, self.consume(loop.iter) if index else roots)
            self.each(loop.ifs)
        made = self.each([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
        inner, self.scope = self.scope, outer
        inner.seen.shares |= made
        outer.seen.mentions |= made - inner.bound - UNKNOWN
        return (made - inner.bound) | (UNKNOWN | roots if made & inner.borrowed else NOTHING)

    on_SetComp = on_DictComp = on_ListComp

    def on_GeneratorExp(self, node: ast.GeneratorExp) -> Roots:
        self.total.traits.add(Trait.RESTLESS)
        first = len(self.scopes)
        roots = self.on_ListComp(node)
        for scope in self.scopes[first:]:
            scope.deferred = True
        return roots | UNKNOWN

    def consume(self, node: ast.expr) -> Roots:
        """An iterable that is used up on the spot, so that no iterator outlives it."""
        if isinstance(node, ast.GeneratorExp):
            return self.on_ListComp(node)
        return self.on_Call(node, consumed=True) if isinstance(node, ast.Call) else self.visit(node)

    # Expressions

    def on_Constant(self, _node: ast.Constant) -> None:
        """By far the commonest leaf."""

    def on_NamedExpr(self, node: ast.NamedExpr) -> Roots:
        roots, inner = self.visit(node.value), self.scope
        inner.seen.shares |= roots
        while self.scope.is_comprehension and self.scope.parent:
            self.scope = self.scope.parent
        self.scope.bound.add(node.target.id)
        self.scope.borrowed.add(node.target.id)
        self.scope = inner
        return roots

    def on_BinOp(self, node: ast.BinOp) -> Roots:
        roots = self.join(self.visit(node.left), self.visit(node.right))
        limits.defer_folding(node)
        # Only `+`, `*` and `|` on containers give a result that holds the operands' parts.
        return roots if isinstance(node.op, ast.Add | ast.Mult | ast.BitOr) else NOTHING

    def on_Compare(self, node: ast.Compare) -> None:
        match node.left, node.comparators:
            case ast.Constant(str(name)), [ast.Call(ast.Name("globals" | "locals" | "vars" | "dir"), [])]:
                self.on_Name(ast.Name(name))
            case ast.Constant(), [ast.Attribute(ast.Name("sys") as module, "modules")]:
                self.visit(module)  # how notebooks ask whether they are in Colab
            case _:
                self.each([node.left, *node.comparators])

    def on_Subscript(self, node: ast.Subscript) -> Roots:
        if name := self.global_key(node.value, node.slice):
            self.scope.declared.add(name)
            return self.on_Name(ast.Name(name))
        self.visit(node.slice)
        return self.visit(node.value)

    def on_Attribute(self, node: ast.Attribute) -> Roots:
        roots = self.follow(node)[1]
        return NOTHING if node.attr in ("shape", "size", "ndim") else roots

    def follow(self, node: ast.expr) -> tuple[list[str], Roots]:
        """A dotted name as a list, which starts with "" unless it starts with a plain name."""
        path = []
        while isinstance(node, ast.Attribute):
            path.append(node.attr)
            node = node.value
        path.append(node.id if isinstance(node, ast.Name) else "")
        path.reverse()
        self.total.traits.update(traits_of_path(path))
        if path[0] and len(path) == 1:
            return path, self.read(path[0])
        if path[0]:
            self.scope.seen.dotted.add((path[0], path[1]))
        return path, self.visit(node)

    def on_Call(self, node: ast.Call, *, discarded: bool = False, consumed: bool = False) -> Roots:
        limits.check_keywords(node.keywords)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "get" and node.args:
            if key := self.global_key(node.func.value, node.args[0]):
                self.scope.declared.add(key)
                return self.on_Name(ast.Name(key)) | self.each(node.args)
        path, receiver = self.follow(node.func)
        seen, name, is_bare = self.scope.seen, path[-1], len(path) == 1
        if is_bare and name in ("exec", "eval", "globals", "locals", "vars"):
            self.reflect(name, node, discarded)
        fresh = name in (vocabulary.FRESH_BUILTINS if is_bare else vocabulary.FRESH_METHODS)
        drains = is_bare and name in vocabulary.DRAINS
        given = self.consume(node.args[0]) if drains and len(node.args) == 1 else self.each(node.args)
        for keyword in node.keywords:
            roots = self.visit(keyword.value)
            given = self.join(given, roots)
            if keyword.arg == "out":
                seen.changes |= roots
                fresh = False
            elif keyword.arg in vocabulary.IN_PLACE_OPTIONS:
                seen.changes |= receiver | given
                fresh = False
        self.total.traits.update(traits_of_call(path, node))
        if name in vocabulary.RESTLESS and not consumed:
            self.total.traits.add(Trait.RESTLESS)
        if path[0] and patches_its_root(path):
            seen.patches.add(path[0])
        if name in ("setattr", "delattr"):
            seen.patches |= given
        if not path[0]:
            receiver |= UNKNOWN if receiver else NOTHING
        seen.calls.add(Call(path[0], "" if is_bare else name, receiver, given, discarded))
        if fresh:
            return NOTHING
        roots = self.join(receiver, given)
        if is_bare or name not in vocabulary.HARMLESS_METHODS:
            seen.shares |= roots
        return roots

    def reflect(self, name: str, node: ast.Call, discarded: bool) -> None:
        """A builtin that reaches globals by a name which is known only when it runs."""
        if name in ("locals", "vars") and (node.args or self.scope.deferred):
            return
        self.total.traits.add(Trait.READS_ANYTHING)
        if name != "eval" or discarded:
            self.total.traits.add(Trait.WRITES_ANYTHING)


_HANDLERS: dict[type, Callable[[_Scanner, Any], Roots | None]] = {
    getattr(ast, name[3:]): handler
    for name, handler in vars(_Scanner).items()
    if name.startswith("on_") and hasattr(ast, name[3:])
}
