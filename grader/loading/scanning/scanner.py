"""Walk one statement's tree, once, to collect its effects."""

import ast
from typing import Any

from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import BORROWED, Effects, Trait
from grader.loading.scanning.expressions import ExpressionScanner
from grader.loading.scanning.forms import DATA, Function, last_name, origin, parameters
from grader.loading.scanning.recorder import NOTHING, UNKNOWN, Roots


def scan(statement: ast.stmt) -> Effects:
    """Raises SyntaxError for what would be too costly to compile, and makes the rest safe to compile."""
    scanner = _Scanner()
    scanner.visit(statement)
    scanner.allowance.check()
    total = scanner.total
    for scope in scanner.scopes:
        scope.report(total)
    total.shares |= total.binds | total.binds_later
    if BORROWED in total.patches:
        total.patches |= total.renames
    return total


class _Scanner(ExpressionScanner):
    def on_Global(self, node: ast.Global) -> None:
        self.allowance.nodes -= len(node.names)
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

    def on_Expr(self, node: ast.Expr) -> None:
        if isinstance(node.value, ast.Call):
            self.on_Call(node.value, discarded=True)
        else:
            self.visit(node.value)

    def on_Assign(self, node: ast.Assign) -> None:
        roots = self.visit(node.value)
        for target in node.targets:
            self.store(target, roots, origin(node.value, target))
            self.rename(target, node.value)

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation)
        if node.value:
            self.store(node.target, self.visit(node.value))

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        changed = self.visit(node.target)
        self.scope.seen.changes |= changed
        self.scope.seen.shares.update(changed, self.visit(node.value))
        self.store(node.target, NOTHING, DATA)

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
        self.block(node.body + node.orelse)
        for handler in node.handlers:
            self.block([handler])
        self.block(node.finalbody)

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
        self.allowance.costly -= 1 + len(getattr(node, "kwd_attrs", ()))
        self.children(node)

    on_MatchStar = on_MatchMapping = on_MatchClass = on_ExceptHandler = on_MatchAs

    def on_TypeAlias(self, node: Any) -> None:
        self.store(node.name, self.visit(node.value))

    def on_FunctionDef(self, node: Function | ast.Lambda) -> Roots:
        defaults = self.each([*node.args.defaults, *node.args.kw_defaults])
        self.each([getattr(node, "returns", None), *(each.annotation for each in parameters(node))])
        outer = self.enter(deferred=True)
        for parameter in parameters(node):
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
        self.allowance.costly -= len(node.keywords)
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
