"""Ranges as array axes, and the integers and members that vary along them.

Each range over a family becomes an axis, just before the vector's own. A value has the axes of the
enclosing ranges up to the innermost one whose index it uses, so what a range does not touch is
computed once, outside it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce

from hdcalgebra.codegen import integers
from hdcalgebra.codegen.operations import Operations
from hdcalgebra.language import Node, Problem
from hdcalgebra.language.nodes import RANGES

Scope = tuple[Node, ...]  # the enclosing ranges that are array axes


@dataclass(frozen=True)
class Scopes:
    """`static` holds the plain integers, and `looped` the indices that Python loops over."""

    problem: Problem
    ops: Operations
    spelling: Mapping[str, str]
    static: frozenset[str]
    looped: frozenset[str]
    _free: dict[Node, frozenset[str]] = field(default_factory=dict)

    def free(self, term: Node) -> frozenset[str]:
        """The names that a term uses. The empty name stands for any vector."""
        if term not in self._free:
            names = frozenset().union(*map(self.free, term.args))
            if term.op in RANGES:
                names -= {term.value}
            elif isinstance(term.value, str):
                names |= {term.value}
            self._free[term] = names | {""} if term.is_vector else names
        return self._free[term]

    def is_plain(self, term: Node) -> bool:
        """Whether Python computes a scalar while tracing."""
        kinds = self.problem.kinds
        return all(name in self.static or (name and name not in kinds) for name in self.free(term))

    def own(self, term: Node, scope: Scope) -> Scope:
        """The axes that a term's value has."""
        while scope and scope[-1].value not in self.free(term):
            scope = scope[:-1]
        return scope

    def indices(self, loop: Node) -> str:
        """The name of a range's indices."""
        script, key = self.ops.script, (loop.value, *loop.args[1:])
        if key not in script.named:
            script.named[key] = name = script.names.fresh(f"{self.spelling[loop.value]}_range")
            script.write(f"{name} = {integers.span(loop, self.spelling)}")
        return str(script.named[key])

    def table(self, code: str, term: Node, scope: Scope) -> tuple[str, str]:
        """A list of `code` at every index that `term` uses, and the shape of those axes."""
        used = [loop for loop in scope if loop.value in self.free(term)]
        loops = "".join(f" for {self.spelling[x.value]} in {self.indices(x)}" for x in used)
        shape = ", ".join(f"len({self.indices(loop)})" if loop in used else "1" for loop in scope)
        bare = len(used) == 1 and code == self.spelling[used[0].value]
        return self.indices(used[0]) if bare else f"[{code}{loops}]", shape

    def plain(self, code: str, term: Node, scope: Scope, dtype: str) -> str:
        """A plain scalar as it is, or as an array if it differs along the axes."""
        if not self.own(term, scope):
            return code
        listed, shape = self.table(code, term, scope)
        return self.ops.script.let("numbers", f"jnp.asarray({listed}, {dtype}).reshape({shape})")

    def member(self, term: Node, scope: Scope, family: str, prepare: str = "lambda x: x") -> str:
        """The members of a family at a subscript. `prepare` is for a subscript that is traced."""
        if integers.is_lookup(term):
            places = self.integer(term.args[0], scope)
            return f"_lookup({family}, {places}, {len(scope)}, {prepare})"
        places, shape = self.table(integers.whole(term.args[0], self.spelling), term, scope)
        name = self.spelling[term.value]
        return f'_members("{name}", {family}, {places}, {shape})'.replace(", )", ")")

    def number(self, term: Node, scope: Scope) -> str:
        """An argument that is a number, or a member of a family of them."""
        name, own = self.spelling[term.value], self.own(term, scope)
        if term.op == "member":
            name = self.ops.script.let(
                name, f"{self.member(term, own, f'{name}[..., None]')}[..., 0]"
            )
        return lifted(name, own, scope)

    def integer(self, term: Node, scope: Scope) -> str:
        if self.is_plain(term):
            return self.plain(integers.whole(term, self.spelling, 3), term, scope, "jnp.int32")
        if term.op in ("name", "member"):
            return self.number(term, scope)
        parts = [self.integer(arg, scope) for arg in term.args]
        if term.op == "gcd":
            return self.ops.script.let("divisor", f"jnp.gcd({', '.join(parts)})")
        operator = {"plus": "+", "times": "*", "floordiv": "//", "mod": "%"}[term.op]
        return self.ops.script.chain("integer", operator, parts)

    def residue(self, term: Node, scope: Scope) -> str:
        """A shift, reduced mod d at every step so that nothing overflows."""
        if self.is_plain(term):
            return self.plain(f"{integers.whole(term, self.spelling, 2)} % d", term, scope, "int")
        if term.op not in ("plus", "times"):
            return self.ops.script.let("places", f"_residue({self.integer(term, scope)}, d)")
        step = "({} + {}) % d" if term.op == "plus" else "_times_mod({}, {}, d)"
        parts = [self.residue(arg, scope) for arg in term.args]
        return reduce(lambda a, b: self.ops.script.let("places", step.format(a, b)), parts)


def new_axes(own: Scope, scope: Scope) -> str:
    """The subscripts that add the axes which a value lacks."""
    return ", ".join(["None"] * (len(scope) - len(own)))


def lifted(code: str, own: Scope, scope: Scope) -> str:
    """A scalar with an axis for each range in scope."""
    return code if len(own) == len(scope) else f"{code}[..., {new_axes(own, scope)}]"
