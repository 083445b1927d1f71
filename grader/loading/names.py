"""Which global names a top-level statement binds, reads and changes. Needs the standard library alone."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

Function = ast.FunctionDef | ast.AsyncFunctionDef
ANY = "*"  # what `from m import *` binds


@dataclass
class Names:
    """What happens "later" happens when a function that the statement defines is called."""

    binds: set[str] = field(default_factory=set)
    binds_later: set[str] = field(default_factory=set)  # through `global`
    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # `a` in `a[0] = 1`, `a += 1` or `a.sort()`
    runs: set[str] = field(default_factory=set)  # `a` in the statement `a(b)`
    hands_over: set[str] = field(default_factory=set)  # `b` in the statement `a(b)`, which may change it
    calls: set[str] = field(default_factory=set)  # `a` in `a()` and `a.b()`
    inspects: set[str] = field(default_factory=set)  # read for another purpose than to call it
    dotted: set[str] = field(default_factory=set)  # "np.random.rand"; ".sample" if it starts with no global
    imports: set[str] = field(default_factory=set)  # "a.b" for `from a import b`, ".b" if from `.`
    functions: set[str] = field(default_factory=set)  # the name of every def, methods included

    @cached_property
    def mentions(self) -> set[str]:
        return self.binds | self.binds_later | self.reads | self.reads_later


def names_in(statement: ast.AST) -> Names:
    scope = _Scope(Names())
    scope.visit(statement)
    for found in (scope.names.changes, scope.names.hands_over, scope.names.calls, scope.names.reads):
        found.discard("")
    return scope.names


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """As `ast.walk` on each of them, but faster, and without the `Load` and `Store` of names."""
    for top in nodes:
        found = [top]
        for node in found:
            for name in node._fields:
                part = getattr(node, name, None)
                if isinstance(part, list):
                    found += [each for each in part if isinstance(each, ast.AST)]
                elif name != "ctx" and isinstance(part, ast.AST):
                    found.append(part)
        yield from found


def span(node: ast.stmt) -> tuple[int, int]:
    """A statement's first and last line, decorators included."""
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
    return first, node.end_lineno or node.lineno


def parameters(function: Function | ast.Lambda) -> list[ast.arg]:
    spec = function.args
    return [*spec.posonlyargs, *spec.args, *spec.kwonlyargs, *filter(None, [spec.vararg, spec.kwarg])]


def package(module: str) -> str:
    return module.partition(".")[0]


def root(node: ast.AST) -> str:
    """`a`, for `a.b[0].c()`; "" if the expression starts with no name."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


class _Scope:
    """Collects the names of one scope. An inner scope passes on those that turn out not to be its own."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.declared: set[str] = set()  # by `global`

    def visit(self, *parts: object) -> None:
        """Each is a node, a list of them, or another field of a node, such as a constant's value."""
        waiting = list(parts)
        for part in waiting:
            if handle := _HANDLERS.get(type(part)):
                handle(self, part)
            elif isinstance(part, list):
                waiting += part
            elif isinstance(part, ast.AST):
                for name in part._fields:
                    waiting.append(getattr(part, name, None))

    def inner(self, body: object, own: Iterable[str] = (), later: bool = False) -> Names:
        scope = _Scope(Names(binds=set(own)))
        scope.visit(body)
        inner, outer = scope.names, self.names
        local = inner.binds - scope.declared
        (outer.reads_later if later else outer.reads).update(inner.reads - local)
        outer.reads_later |= inner.reads_later - local
        outer.binds_later |= inner.binds_later | (inner.binds & scope.declared)
        for kind in ("changes", "runs", "hands_over", "calls", "inspects"):
            getattr(outer, kind).update(getattr(inner, kind) - local)
        outer.dotted |= {path[path.index(".") :] if package(path) in local else path for path in inner.dotted}
        outer.imports |= inner.imports
        outer.functions |= inner.functions
        return inner

    def on_Name(self, node: ast.Name) -> None:
        if isinstance(node.ctx, ast.Load):
            self.names.reads.add(node.id)
            self.names.inspects.add(node.id)
        else:
            self.names.binds.add(node.id)

    def on_Attribute(self, node: ast.Attribute) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.names.changes.add(root(node))
            if root(node) != "self":
                self.names.dotted.add(".__setattr__")
        path = ""
        start: ast.expr = node
        while isinstance(start, ast.Attribute):
            path, start = f".{start.attr}{path}", start.value
        self.names.dotted.add(getattr(start, "id", "") + path)
        self.visit(start)

    def on_Subscript(self, node: ast.Subscript) -> None:
        if not isinstance(node.ctx, ast.Load):
            self.names.changes.add(root(node))
        self.visit(node.value, node.slice)

    def on_Call(self, node: ast.Call) -> None:
        match node:
            case ast.Call(ast.Name("getattr"), [holder, ast.Constant(str(name)), *default]):
                return self.visit(ast.Attribute(holder, name, ast.Load()), default)
        self.names.calls.add(root(node))
        if isinstance(node.func, ast.Name):
            self.names.reads.add(node.func.id)
        else:
            self.visit(node.func)
        self.visit(node.args, node.keywords)

    def on_Expr(self, node: ast.Expr) -> None:
        """A call whose result is dropped is there for its effect."""
        if isinstance(call := node.value, ast.Call):
            (self.names.runs if isinstance(call.func, ast.Name) else self.names.changes).add(root(call))
            self.names.hands_over.update(map(root, [*call.args, *(each.value for each in call.keywords)]))
        self.visit(node.value)

    def on_AugAssign(self, node: ast.AugAssign) -> None:
        self.names.changes.add(name := root(node.target))
        self.names.reads.add(name)
        self.visit(node.target, node.value)

    def on_AnnAssign(self, node: ast.AnnAssign) -> None:
        self.visit(node.annotation, node.value, node.value and node.target)

    def on_Global(self, node: ast.Global) -> None:
        self.declared.update(node.names)

    def on_Import(self, node: ast.Import | ast.ImportFrom) -> None:
        prefix = ""
        if isinstance(node, ast.ImportFrom):
            prefix = "." * node.level + (f"{node.module}." if node.module else "")
        for alias in node.names:
            self.names.imports.add((prefix + alias.name).removesuffix(".*"))
            self.names.binds.add(alias.asname or package(alias.name))

    def on_ExceptHandler(self, node: ast.AST) -> None:
        """Also the patterns of `match`, which hold the names that they bind as text."""
        if name := getattr(node, "name", None) or getattr(node, "rest", None):
            self.names.binds.add(name)
        self.visit(*ast.iter_child_nodes(node))

    def on_FunctionDef(self, node: Function | ast.Lambda) -> None:
        self.visit(node.args)
        self.inner(node.body, (each.arg for each in parameters(node)), later=True)
        if not isinstance(node, ast.Lambda):
            self.names.functions.add(node.name)
            self.visit(node.returns)
            self._define(node)

    def on_ClassDef(self, node: ast.ClassDef) -> None:
        """Its members' names hide no global: a method that calls `fit` does not mean `self.fit`."""
        self.visit(node.bases, node.keywords)
        bound = set(self.names.binds)
        self.visit(node.body)
        self.names.binds = bound
        self._define(node)

    def _define(self, node: Function | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            if isinstance(getattr(decorator, "func", decorator), ast.Attribute):
                self.names.changes.add(root(decorator))  # as `@show.register` does
            self.visit(decorator)
        self.names.binds.add(node.name)

    def on_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp) -> None:
        self.visit(node.generators[0].iter)
        inner = self.inner(list(ast.iter_child_nodes(node)))
        own = {
            name.id for name in walk(loop.target for loop in node.generators) if isinstance(name, ast.Name)
        }
        self.names.binds |= inner.binds - own  # by `:=`

    on_ImportFrom = on_Import
    on_MatchAs = on_MatchStar = on_MatchMapping = on_ExceptHandler
    on_AsyncFunctionDef = on_Lambda = on_FunctionDef
    on_SetComp = on_DictComp = on_GeneratorExp = on_ListComp


_HANDLERS = {getattr(ast, name[3:]): method for name, method in vars(_Scope).items() if name[:3] == "on_"}
