"""Lowers a term to lines of JAX.

Each range over a family becomes an array axis, just before the vector's own. A value has the axes
of the enclosing ranges up to the innermost one whose index it uses, so what a range does not touch
is computed once, outside it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

from hdcalgebra.codegen import integers
from hdcalgebra.codegen.operations import CODES, ENTRIES, SPECTRUM, TALLY, Operations
from hdcalgebra.codegen.script import Form, Value
from hdcalgebra.errors import Unsupported
from hdcalgebra.language import Node, Problem, literal_integer, node, number, unfold
from hdcalgebra.language.nodes import RANGES
from hdcalgebra.language.problem import is_complex, is_integer

Scope = tuple[Node, ...]  # the enclosing ranges that are array axes
_COMBINE = {"+": "jnp.add", "*": "jnp.multiply", "^": "jnp.bitwise_xor"}
_MOST_SLICED = 64  # operands of one fused sum of shifts


@dataclass(frozen=True)
class Lowering:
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
        wish = f"{self.spelling[loop.value]}_range"
        return self.ops.script.let(wish, integers.span(loop, self.spelling))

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

    def member(self, term: Node, scope: Scope, family: str) -> str:
        places, shape = self.table(integers.whole(term.args[0], self.spelling), term, scope)
        name = self.spelling[term.value]
        return f'_members("{name}", {family}, {places}, {shape})'.replace(", )", ")")

    def vector(self, term: Node, scope: Scope = (), want: Form = ENTRIES) -> Value:
        """A vector with an axis for each range in scope. `want` is only a hint."""
        own, named = self.own(term, scope), self.ops.script.named
        key = (term, own, want)
        if key not in named:
            named[key] = self._vector(term, own, want)
        x: Value = named[key]
        if len(own) == len(scope):
            return x
        x = self.ops.convert(
            x, want if want == SPECTRUM else ENTRIES if x.form == TALLY else x.form
        )
        return self.ops.value(f"{x.code}_all", f"{x.code}[..., {_new(own, scope)}, :]", x.form)

    def _vector(self, term: Node, scope: Scope, want: Form) -> Value:
        ops, args, bound = self.ops, term.args, self.ops.binding_form
        match term.op:
            case "vector" | "member":
                return self.variable(term, scope, want)
            case "one":
                return ops.one(want)
            case "zero":
                return ops.value("zero", "jnp.zeros(d, dtype)")
            case "add" | "bind":
                return self.combination(term, scope, want)
            case "sum_over" | "bind_over":
                return self.reduction(term, scope)
            case "inverse":
                return ops.inverse(self.vector(args[0], scope, want), want)
            case "power" if is_integer(args[1], self.problem.kinds):
                x, n = self.vector(args[0], scope, bound), self.integer(args[1], scope)
                return ops.power(x, n, literal_integer(args[1]))
            case "power":
                x = self.vector(args[0], scope, bound)
                return ops.principal_power(x, self.scalar(args[1], scope))
            case "scale":
                return self.scaled(args[0], self.vector(args[1], scope, want), scope)
            case "normalize":
                x, norm = self.vector(args[0], scope), self.scalar(node("norm", *args), scope)
                return ops.value("unit", f"{ops.entries(x)} / _column({norm}, {ops.entries(x)})")
            case "reciprocal":
                return ops.value("reciprocal", f"1 / {ops.entries(self.vector(args[0], scope))}")
            case "sign":
                return ops.sign(self.vector(args[0], scope))
            case "nearest":
                many = args[0].op == "sum_over"
                terms = f"len({self.indices(args[0])})" if many else str(len(args[0].args))
                return ops.nearest(self.vector(args[0], scope), terms)
            case "shift":
                return ops.shift(self.vector(args[0], scope), self.residue(args[1], scope))
            case "permute":
                moves = self.spelling[term.value] + (
                    f"[..., {_new((), scope)}, :]" if scope else ""
                )
                return ops.permute(self.vector(args[0], scope), moves, self.integer(args[1], scope))
        raise Unsupported(f"{term.op} cannot be compiled in a term.")

    def variable(self, term: Node, scope: Scope, want: Form) -> Value:
        coded = self.ops.model.levels or (
            self.ops.packed and self.problem.kinds[term.value] == "bipolar"
        )
        x = Value(self.spelling[term.value], CODES if coded else ENTRIES)
        if term.op == "vector":
            return x
        if scope and want == SPECTRUM:  # one transform serves every subscript
            x = self.ops.convert(x, want)
        wish = "_".join([x.code, *(self.spelling[loop.value] for loop in scope[-1:])])
        return self.ops.value(wish, self.member(term, scope, x.code), x.form)

    def scaled(self, factor: Node, x: Value, scope: Scope) -> Value:
        x = x if x.form == SPECTRUM else self.ops.convert(x, ENTRIES)
        if factor is number(-1):
            return self.ops.value("negated", f"-{x.code}", x.form)
        code = self.scalar(factor, scope)
        if not self.is_plain(factor) or self.own(factor, scope):
            code = f"_column({code}, {x.code})"
        return self.ops.value("scaled", f"{code} * {x.code}", x.form)

    def is_fixed_shift(self, term: Node, scope: Scope) -> bool:
        """Whether a term shifts by a plain integer that is the same along these axes."""
        amount = term.args[1] if term.op == "shift" else None
        return amount is not None and self.is_plain(amount) and not self.own(amount, scope)

    def fused(self, binds: bool, operands: Sequence[Value]) -> tuple[Form, str] | None:
        """The form and function with which shifted operands are combined as slices."""
        found = self.ops.entry_wise(operands) if binds else (ENTRIES, "+")
        if self.ops.packed or found is None or found in ((SPECTRUM, "*"), (CODES, "+")):
            return None
        return found[0], _COMBINE[found[1]]

    def combination(self, term: Node, scope: Scope, want: Form) -> Value:
        ops, binds = self.ops, term.op == "bind"
        shifted = [self.is_fixed_shift(arg, scope) for arg in term.args]
        how = self.fused(binds, [Value("", ops.binding_form)])
        if how and any(shifted) and len(shifted) <= _MOST_SLICED:
            pairs = []
            for arg, moved in zip(term.args, shifted, strict=True):
                x, k = arg.args if moved else (arg, number(0))
                code = ops.convert(self.vector(x, scope, how[0]), how[0]).code
                pairs.append(f"({code}, {integers.whole(k, self.spelling)})")
            code = f"_combine_shifted({how[1]}, {', '.join(pairs)})"
            return ops.value("bound" if binds else "total", code, how[0])
        if binds:
            return ops.bind(*[self.vector(arg, scope, ops.binding_form) for arg in term.args])
        return ops.add([self.vector(arg, scope) for arg in term.args], want)

    def reduction(self, term: Node, scope: Scope) -> Value:
        ops, binds, body = self.ops, term.op == "bind_over", term.args[0]
        how = self.fused(binds, [Value("", ops.binding_form)])
        if how and self.is_fixed_shift(body, scope) and term.value not in self.looped:
            family = ops.convert(self.family(term, body.args[0], scope, how[0]), how[0])
            loop = f"for {self.spelling[term.value]} in {self.indices(term)}"
            shifts = f"[{integers.whole(body.args[1], self.spelling)} {loop}]"
            code = f"_fold_shifted({how[1]}, {family.code}, {shifts})"
            return ops.value("bound" if binds else "total", code, how[0])
        family = self.family(term, body, scope, ops.binding_form if binds else ENTRIES)
        return ops.bind_all(family) if binds else ops.add_all(family)

    def family(self, loop: Node, body: Node, scope: Scope, want: Form) -> Value:
        """A body at every index of a range. A scalar is taken as a vector of one entry."""
        ops, indices = self.ops, self.indices(loop)

        def lowered(within: Scope) -> Value:
            if body.is_vector:
                x = self.vector(body, within, want)
                return ops.convert(x, ENTRIES) if x.form == TALLY else x
            return ops.value("terms", f"jnp.asarray({self.scalar(body, within)}, dtype)[..., None]")

        if loop.value in self.looped:
            with ops.script.function("term", f"{self.spelling[loop.value]}: int") as name:
                ops.script.write(f"return {ops.entries(lowered(scope))}")
            shape = "".join(f"len({self.indices(outer)}), " for outer in scope)
            empty = f"jnp.zeros(({shape}{'d' if body.is_vector else 1},), dtype)"
            return ops.value("terms", f"_unrolled({name}, {indices}, {empty})")
        x = lowered((*scope, loop))
        if loop.value in self.free(body):
            return x
        return ops.value("copies", f"_spread({x.code}, len({indices}))", x.form)

    def scalar(self, term: Node, scope: Scope = ()) -> str:
        """A real number: a Python one, or an array with an axis for each range in scope."""
        if self.is_plain(term):
            code = integers.python(term, self.spelling, 3)
            short = term.op == "d" or (term.op == "number" and abs(term.value) < 2**24)
            code = code if short else f"float({integers.python(term, self.spelling)})"
            return self.plain(code, term, scope, "dtype")
        own, named = self.own(term, scope), self.ops.script.named
        if (term, own) not in named:
            wish = {"plus": "total", "times": "product", "cos": "cosine"}.get(term.op, term.op)
            named[term, own] = self.ops.script.let(wish, self._scalar(term, own))
        return _lifted(named[term, own], own, scope)

    def _scalar(self, term: Node, scope: Scope) -> str:
        ops, args = self.ops, term.args
        match term.op:
            case "name" | "member" if not is_integer(term, self.problem.kinds):
                return self.number(term, scope)
            case "name" | "member" | "floordiv" | "mod" | "gcd":
                return f"({self.integer(term, scope)}).astype(dtype)"
            case "dot" | "hamming":
                x, y = (self.vector(arg, scope) for arg in args)
                return ops.dot(x, y) if term.op == "dot" else ops.hamming(x, y)
            case "norm":
                return f"jnp.sqrt({self.scalar(node('dot', args[0], args[0]), scope)})"
            case "cos":
                return self._scalar(unfold(term, self.problem), scope)
            case "plus":
                return ops.script.chain("total", "+", [self.scalar(arg, scope) for arg in args])
            case "times":
                below = [a.args[0] for a in args if a.op == "raise" and a.args[1] is number(-1)]
                above = [a for a in args if a.op != "raise" or a.args[1] is not number(-1)]
                factors = [self.scalar(factor, scope) for factor in above] or ["1"]
                divisors = [self.scalar(divisor, scope) for divisor in below]
                product = ops.script.chain("product", "*", factors)
                return ops.script.chain("ratio", "/", [product, *divisors])
            case "raise" if args[0].op == "norm" and (literal_integer(args[1]) or 1) % 2 == 0:
                square = node("dot", *args[0].args * 2)  # has a gradient at zero, unlike the norm
                return f"{self.scalar(square, scope)} ** {args[1].value // 2}"
            case "raise" if args[1] is number(Fraction(1, 2)):
                return f"jnp.sqrt({self.scalar(args[0], scope)})"
            case "raise":
                return f"jnp.power({self.scalar(args[0], scope)}, {self.scalar(args[1], scope)})"
            case "sum_over":
                return f"jnp.sum({self.family(term, args[0], scope, ENTRIES).code}, (-2, -1))"
        raise Unsupported(f"{term.op} cannot be compiled in a term.")

    def number(self, term: Node, scope: Scope) -> str:
        """An argument that is a number, or a member of a family of them."""
        name, own = self.spelling[term.value], self.own(term, scope)
        if term.op == "member":
            name = self.ops.script.let(
                name, f"{self.member(term, own, f'{name}[..., None]')}[..., 0]"
            )
        return _lifted(name, own, scope)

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

    def result(self, term: Node, form: Form) -> str:
        """The finished value, as the caller gets it."""
        if not term.is_vector:
            code = self.scalar(term)
            return f"jnp.asarray({code}, dtype)" if self.is_plain(term) else code
        code = self.ops.convert(self.vector(term, (), form), form).code
        if form == ENTRIES and self.ops.has_complex and not is_complex(term, self.problem.kinds):
            return f"{code}.real"
        return code


def _new(own: Scope, scope: Scope) -> str:
    return ", ".join(["None"] * (len(scope) - len(own)))


def _lifted(code: str, own: Scope, scope: Scope) -> str:
    return code if len(own) == len(scope) else f"{code}[..., {_new(own, scope)}]"
