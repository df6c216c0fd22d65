"""Checks that need no law: most of them need no definition either."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from hdcalgebra.conformance import arrays
from hdcalgebra.conformance import experiments as ex
from hdcalgebra.conformance.checks import Check
from hdcalgebra.conformance.comparisons import definition_checks
from hdcalgebra.conformance.expressions import Call, Named, call
from hdcalgebra.conformance.inputs import Picker
from hdcalgebra.conformance.subject import (
    ANY,
    LARGE,
    MEDIUM,
    POOL,
    STACKED,
    WIDE,
    Inapplicable,
    Subject,
)
from hdcalgebra.models import d as d_symbol

_FACTORS = (9, 4, 5, 7, 12)
_NEED_HIDDEN_OPERANDS = (ex.hides_operands, ex.right_key_recovers, ex.wrong_key_fails)
_ON_VECTORS = ("bind", "inverse", "unbind", "bundle", "bundle_two", "multibind", "permute", "power")


def _draws_a_vector(pick: Picker) -> Call:
    x = Named("x", pick.subject.draw(pick.turn, pick.d))
    return call(ex.is_vector, x, pick.d, pick.subject.model is not None)


# The check on which all the others rest.
CAN_DRAW = Check("draw.valid", "random", "a draw is no finite vector", _draws_a_vector, WIDE, 8, 4)


def general_checks() -> Iterator[Check]:
    yield CAN_DRAW
    yield from _draw_checks()
    yield from definition_checks()
    yield from _operation_checks()
    yield from _bundle_checks()
    yield from _binding_checks()
    yield from _shift_and_similarity_checks()


def _typical(name: str, operation: str, message: str, experiment: Any, *needs: Any) -> Check:
    """A check on a pool of large draws. Text among the needs names an operation."""

    def trial(pick: Picker) -> Call:
        subject = pick.subject
        if pick.d < 0.9 * LARGE:
            raise Inapplicable(f"needs a dimension near {LARGE:,} or more")
        if subject.conventions.bind == "resembling" and experiment in _NEED_HIDDEN_OPERANDS:
            raise Inapplicable("a binding resembles its operands by convention")
        special = {"pool": subject.pool(pick.d), "like": subject.like, "levels": subject.levels}

        def supply(need: str) -> Any:
            return special[need] if need in special else _op(subject, need)

        return call(experiment, *(supply(n) if isinstance(n, str) else n for n in needs))

    return Check(name, operation, message, trial, (LARGE,), of_model=True)


def _op(subject: Subject, operation: str) -> Named:
    if operation == "unbind" and not subject.offers("unbind") and subject.offers("inverse"):
        return Named("unbind", call(ex.unbinding, subject.op("bind"), subject.op("inverse")))
    return subject.op(operation)


def _draw_checks() -> Iterator[Check]:
    def repeats(pick: Picker) -> Call:
        seed = Named("seed", pick.in_turn((0, 1, pick.subject.first_seed + 7)))
        return call(ex.same_seed_same_draw, pick.subject.op("random"), seed, pick.d)

    def in_space(pick: Picker) -> Call:
        x = pick.draw("x") if pick.d < LARGE else pick.subject.pool(pick.d)
        return call(ex.stays_in_space, x, x, pick.subject.space, 1e-5)

    def standard_pool(pick: Picker) -> tuple[Named, int | None]:
        if pick.subject.definition.conventions.draw != "standard":
            raise Inapplicable("draws by a convention of its own")
        return pick.subject.pool(pick.d), pick.subject.levels

    def moments(pick: Picker) -> Call:
        draw, table = pick.subject.definition.model.draw, []
        # Draws scaled to their expected length are accepted. That shows in high moments at small d.
        higher = [(3, 0), (4, 0)] if pick.d > 0.9 * LARGE else []
        for p, q in [(1, 0), (2, 0), (1, 1), *higher]:
            moment = (draw.moment(p, q), draw.moment(p + q, p + q))
            mean, square = (float(value.subs(d_symbol, pick.d)) for value in moment)
            table.append((p, q, mean, max(square - mean**2, 0) ** 0.5))
        return call(ex.moments_match, *standard_pool(pick), table)

    def independent(pick: Picker) -> Call | None:
        return call(ex.entries_are_independent, *standard_pool(pick)) if pick.d > 100 else None

    def continuous(pick: Picker) -> Call | None:
        subject = pick.subject
        standard_pool(pick)
        if isinstance(subject.space, list) or not subject.is_precise:
            raise Inapplicable("has few values for an entry")
        return call(ex.entries_are_continuous, pick.draw("x")) if pick.d > 100 else None

    yield Check("draw.seed", "random", "one seed gives two draws", repeats, (16, MEDIUM), 3, 3)
    yield Check(
        "draw.space", "random", "a draw is outside the model's space", in_space, (*ANY, LARGE)
    )
    message = "the entries of draws do not have the model's distribution"
    yield Check("draw.moments", "random", message, moments, (3, LARGE), 1)
    message = "the entries of a draw are correlated"
    yield Check("draw.independent", "random", message, independent, (LARGE,), 1)
    message = "the entries of a draw take few values"
    yield Check("draw.continuous", "random", message, continuous, (LARGE,), 1)
    message = "draws from different seeds are related"
    yield _typical("draw.unrelated", "random", message, ex.draws_are_unrelated, "pool", "levels")
    message = "an entry is the same in every draw"
    yield _typical("draw.varies", "random", message, ex.every_entry_varies, "pool")


def _operation_checks() -> Iterator[Check]:
    def closed(operation: str, pick: Picker) -> Call:
        subject, x = pick.subject, pick.draw("x")
        given: list[Any] = [x, pick.draw("y")]
        if operation in ("bundle", "multibind"):
            given = [call(np.stack, [*given, pick.draw("z")])]
        elif operation in ("inverse", "permute"):
            given = [x] + [pick.shift()] * (operation == "permute")
        space, conventions = subject.space, subject.conventions
        if operation == "bundle":
            rounds = conventions.bundle in ("sign", "phase", "mode")
            leaves = not subject.levels and not rounds
        else:
            leaves = "scaled" in (conventions.bind, conventions.inverse) and operation != "permute"
        if leaves:
            space = "complex" if subject.dtype.kind == "c" else "real"
        return call(ex.stays_in_space, subject.op(operation)(*given), x, space)

    def keeps_inputs(operation: str, pick: Picker) -> Call:
        raw, native = pick.subject.raw(operation), pick.subject.native
        return call(ex.inputs_are_kept, raw, native, *pick.own_draws().arguments(operation))

    def keeps_result(operation: str, pick: Picker) -> Call:
        raw, drawn = pick.subject.raw(operation), pick.own_draws()
        first, second = (list(drawn.arguments(operation)) for _ in range(2))
        return call(ex.result_is_kept, raw, pick.subject.native, first, second)

    def repeatable(pick: Picker) -> Call:
        bind, x, y = pick.subject.op("bind"), pick.draw("x"), pick.draw("y")
        return call(arrays.alike, bind(x, y), bind(x, y), _rounding(pick.subject))

    for name in ("bind", "inverse", "unbind", "bundle", "multibind", "permute"):
        message = f"{name} leaves the space of vectors"
        yield Check(f"closure.{name}", name, message, partial(closed, name), STACKED)
    for name in (*_ON_VECTORS, "similarity"):
        message = f"{name} changes its input"
        yield Check(f"unchanged.{name}", name, message, partial(keeps_inputs, name), (16,), 6)
    for name in ("bind", "inverse", "bundle", "permute"):
        message = f"a later call of {name} overwrites an earlier result"
        yield Check(f"unchanged.{name}_result", name, message, partial(keeps_result, name), (16,))
    message = "the same operands give two bindings"
    yield Check("bind.repeatable", "bind", message, repeatable, (16,))


def _bundle_checks() -> Iterator[Check]:
    def single(pick: Picker) -> Call | None:
        subject = pick.subject
        if pick.d < 100 and not subject.levels:  # too few entries to measure a resemblance
            return None
        x = Named("x", subject.draw(pick.turn, pick.d))
        return call(ex.one_member_is_itself, subject.op("bundle"), subject.like, x)

    def cancels(pick: Picker) -> Call | None:
        if pick.subject.levels:
            raise Inapplicable("residues have no negation")
        # A sum that is scaled to unit length has no value where every entry cancels.
        has_zero = pick.subject.conventions.bundle not in ("unit", "other")
        count = pick.in_turn((min(1, pick.d - 1), pick.d if has_zero else pick.d - 1))
        bundle = pick.subject.op("bundle")
        return call(ex.is_finite_after_cancelling, bundle, pick.draw("x"), count)

    def folds(pick: Picker) -> Call:
        subject = pick.subject
        many, two = subject.op("bundle"), subject.op("bundle_two")
        if not subject.bundles_linearly or subject.conventions.bundle != "standard":
            raise Inapplicable("only sums can be folded")
        return call(ex.equals_fold, many, two, *pick.arguments("bundle"), _rounding(subject))

    message = "a bundle of one vector is unlike that vector"
    yield Check("bundle.one", "bundle", message, single, (16, MEDIUM), 16, 16)
    for n in (2, 3, 5):
        message = f"a bundle of {n} does not resemble each member alike, and no outsider"
        needs = ("bundle", "like", "pool", n)
        yield _typical(f"bundle.members_{n}", "bundle", message, ex.resembles_every_member, *needs)
    message, needs3 = "a bundle of hundreds forgets members", ("bundle", "like", "pool")
    yield _typical("bundle.hundreds", "bundle", message, ex.remembers_hundreds, *needs3)
    for n in (210, 390):  # past the counts that signed and unsigned bytes hold
        message = f"a member repeated {n} times in {POOL} does not dominate the bundle"
        yield _typical(f"bundle.repeats_{n}", "bundle", message, ex.repeats_dominate, *needs3, n)
    message = "a bundle is not finite where entries cancel"
    yield Check("bundle.cancelling", "bundle", message, cancels, (3, 16), 2, 2)
    yield Check(
        "fold.bundle", "bundle", "bundle differs from the fold of bundle_two", folds, STACKED
    )


def _rounding(subject: Subject) -> float:
    return 4 * arrays.precision(subject.dtype) if not subject.levels else 0


def _binding_checks() -> Iterator[Check]:
    def folded(subject: Subject, vectors: Any, relative: float) -> Call:
        many, two = subject.op("multibind"), subject.op("bind")
        pair = call(arrays.swapped, two) if subject.conventions.operands == "swapped" else two
        return call(ex.equals_fold, many, pair, vectors, relative)

    def folds(pick: Picker) -> Call:
        subject = pick.subject
        overflows = subject.dtype.kind == "f" and not subject.is_precise
        vectors = (pick.own_draws() if overflows else pick).stack(pick.in_turn((2, 3, 1, 6)))
        if subject.dtype.kind == "i" and not subject.levels:
            product = np.abs(vectors.value * 1.0).prod(axis=0).max()
            vectors = vectors if product <= np.iinfo(subject.dtype).max else pick.stack(1)
        return folded(subject, vectors, _rounding(subject))

    def folds_repeats(pick: Picker) -> Call:
        subject = pick.subject
        if not (subject.is_precise or isinstance(subject.space, list)):
            raise Inapplicable("a long product of real vectors underflows")
        count = _FACTORS[0] if subject.compiles else pick.in_turn(_FACTORS)
        vectors = call(ex.with_repeats, subject.pool(pick.d, 4), Named("count", count))
        return folded(subject, vectors, count * _rounding(subject))

    def folds_many(pick: Picker) -> Call:
        subject = pick.subject
        if not isinstance(subject.space, list):
            raise Inapplicable("a long product of real vectors underflows")
        return folded(subject, subject.pool(pick.d), 0)

    def exponents(pick: Picker) -> Call | None:
        subject = pick.subject
        a, b = pick.in_turn(((0.3, 0.4), (0.5, 0.5), (1.5, -0.25), (2.0, 1.0)))
        power, bind, x = subject.op("power"), subject.op("bind"), pick.base("x")
        return call(ex.exponents_add, power, bind, subject.like, x, Named("a", a), Named("b", b))

    def first_power(pick: Picker) -> Call:
        power = pick.subject.op("power")
        return call(ex.first_power_is_itself, power, pick.base("x"), 25 * _rounding(pick.subject))

    message = "multibind differs from the fold of bind"
    yield Check("fold.multibind", "multibind", message, folds, STACKED[1:], 8, 2)
    yield Check("fold.multibind_repeats", "multibind", message, folds_repeats, (3, 7), 5, 5)
    yield Check("fold.multibind_hundreds", "multibind", message, folds_many, (3,), 1)
    needs = ("bind", "unbind", "like", "pool")
    message = "unbinding with the right key does not recover the value"
    yield _typical("retrieve.right_key", "unbind", message, ex.right_key_recovers, *needs)
    message = "unbinding with a wrong key recovers the value"
    yield _typical("retrieve.wrong_key", "unbind", message, ex.wrong_key_fails, *needs)
    message = "a binding resembles its operands"
    yield _typical("bind.dissimilar", "bind", message, ex.hides_operands, "bind", "like", "pool")
    for n in (1, 3):
        message, table = (
            f"a table of {n} does not return what it stores",
            ("lookup", "like", "pool"),
        )
        yield _typical(f"retrieve.table_{n}", "lookup", message, ex.table_recovers, *table, n)
    message = "x**a bound to x**b is not x**(a + b)"
    yield Check("power.exponents_add", "power", message, exponents, (16, MEDIUM), 4, 4)
    yield Check("power.first", "power", "x**1 is not x", first_power, (3, 16), 1)


def _fully_similar(subject: Subject) -> int:
    return int(subject.conventions.similarity not in ("distance", "hamming"))


def _shift_and_similarity_checks() -> Iterator[Check]:
    def adds(pick: Picker) -> Call:
        j, k = (Named(name, pick.choice((1, -1, 2, pick.d + 1))) for name in "jk")
        return call(ex.shifts_add, pick.subject.op("permute"), pick.draw("x"), j, k)

    def hides(pick: Picker) -> Call | None:
        permute, like = pick.subject.op("permute"), pick.subject.like
        return call(ex.shift_hides, permute, like, pick.draw("x"), 1) if pick.d > MEDIUM else None

    def symmetric(pick: Picker) -> Call | None:
        similarity, x, y = pick.subject.op("similarity"), pick.vector("x"), pick.vector("y")
        is_defined = x.value.any() and y.value.any()
        return call(ex.similarity_is_symmetric, similarity, x, y) if is_defined else None

    def with_itself(pick: Picker) -> Call | None:
        similarity, x = pick.subject.op("similarity"), pick.vector("x")
        scale = pick.subject.conventions.similarity
        if scale == "dot" or np.linalg.norm(x.value * 1.0) < 0.1:
            return None
        return call(ex.self_similarity_is, similarity, x, _fully_similar(pick.subject))

    def of_bundle(pick: Picker) -> Call | None:
        subject = pick.subject
        if subject.conventions.similarity in ("dot", "other"):
            return None
        members = call(np.repeat, [pick.draw("x"), pick.draw("y")], (60, 4), 0)
        z = Named("z", subject.op("bundle")(members))
        return call(ex.self_similarity_is, subject.op("similarity"), z, _fully_similar(subject))

    yield Check("shift.adds", "permute", "two shifts differ from their sum", adds, (3, 7, 16), 6)
    message = "a shift is no rearrangement into an unrelated vector"
    yield Check("shift.dissimilar", "permute", message, hides, (LARGE,), of_model=True)
    message = "similarity depends on the order of its arguments"
    yield Check("similarity.symmetric", "similarity", message, symmetric, ANY)
    message = "a vector is not fully similar to itself"
    yield Check("similarity.itself", "similarity", message, with_itself, ANY, 9)
    yield Check("similarity.itself_bundled", "similarity", message, of_bundle, (16,))
    message = "the similarity of unrelated vectors is not concentrated at chance"
    needs = ("similarity", "pool")
    yield _typical("similarity.chance", "similarity", message, ex.chance_is_narrow, *needs)
