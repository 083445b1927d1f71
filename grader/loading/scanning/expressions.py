"""What an expression reads, calls and changes, and which objects its value may share parts with."""

import ast

from grader.loading import limits
from grader.loading.scanning import vocabulary
from grader.loading.scanning.effects import Call, Trait
from grader.loading.scanning.recorder import NOTHING, UNKNOWN, Recorder, Roots
from grader.loading.scanning.traits import patches_its_root, traits_of_call, traits_of_path


class ExpressionScanner(Recorder):
    def on_Name(self, node: ast.Name) -> Roots:
        self.scope.seen.inspects.add(node.id)
        if node.id in ("exec", "eval", "globals"):
            self.total.traits |= {Trait.READS_ANYTHING, Trait.WRITES_ANYTHING}
        elif node.id in vocabulary.BACK_DOORS:
            self.total.traits.add(Trait.KEEPS_STATE)
        return self.read(node.id)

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

    def on_Constant(self, node: ast.Constant) -> None:
        self.allowance.count_constant(node.value)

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
        if path[-1] in vocabulary.FRESH_METHODS:  # as in `default_rng(0).normal()`
            return path, self.consume(node)
        return path, self.visit(node)

    def on_Call(self, node: ast.Call, *, discarded: bool = False, consumed: bool = False) -> Roots:
        self.allowance.costly -= len(node.keywords)
        match node:
            case ast.Call(ast.Attribute(holder, "get"), [key, *_]) if self.global_key(holder, key):
                return self.on_Subscript(ast.Subscript(holder, key)) | self.each(node.args)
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
        if name in vocabulary.RESTLESS and not consumed and path[-2:] != ["np", "repeat"]:
            self.total.traits.add(Trait.RESTLESS)
        if path[0] and patches_its_root(path):
            seen.patches.add(path[0])
        if name in ("setattr", "delattr"):
            seen.patches |= given
        inner = UNKNOWN if receiver and (not path[0] or len(path) > 2) else NOTHING  # `a[0].f()`, `a.b.f()`
        seen.calls.add(Call(path[0], "" if is_bare else name, receiver | inner, given, discarded))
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
