"""What any hypervector algebra should do, whatever its definition.

Each experiment takes the audited operations, on NumPy arrays, and returns an Outcome. `like` is
`arrays.resemblance` and `pool` a stack of the library's own draws, of about 1,024 entries each, so
that unrelated vectors have a resemblance within about 0.03 of zero. Every threshold is at least
eight standard deviations from what a right implementation gives.

Reproduction scripts copy these functions, so they may use only NumPy and `arrays`.
"""

from functools import reduce
from typing import Any

import numpy as np

from hdcalgebra.conformance.arrays import Array, Function, Outcome, agree, alike, phases, to_numpy


def is_vector(x: Array, d: int, flat: bool) -> Outcome:
    """A model with no definition may have several numbers to an entry."""
    holds = x.dtype.kind in "biufc" and (x.shape if flat else x.shape[:1]) == (d,)
    return holds and bool(np.isfinite(x).all()), x, f"{d} finite entries"


def same_seed_same_draw(random: Function, seed: int, d: int) -> Outcome:
    first = random(seed, d)
    random(seed + 1, d)
    again = random(seed, d)
    return np.array_equal(again, first), again, first


def draws_are_unrelated(pool: Array, levels: int | None) -> Outcome:
    rows = phases(pool, levels).reshape(len(pool), -1)
    rows = rows - rows.mean()
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    related = np.abs(rows @ rows.conj().T)[np.triu_indices(len(rows), 1)]
    largest, typical = related.max(), np.sqrt(np.mean(related**2))
    holds = largest < 0.5 and typical < 2.5 / np.sqrt(len(pool[0]))
    return holds, {"largest": largest, "typical": typical}, "near 1/sqrt(d)"


def every_entry_varies(pool: Array) -> Outcome:
    fixed = np.all(pool == pool[0], axis=0)
    chance = np.mean(pool[1:] == pool[:-1]) ** (len(pool) / 2) * fixed.size
    return not fixed.any() or chance > 1e-9, np.flatnonzero(fixed), "no fixed entry"


def entries_are_continuous(x: Array) -> Outcome:
    distinct = len(np.unique(x))
    return distinct > 0.75 * len(x), {"distinct entries": distinct}, f"nearly all {len(x)}"


def moments_match(pool: Array, levels: int | None, moments: list[Any]) -> Outcome:
    """Each moment is (p, q, the mean of z**p * conj(z)**q, its standard deviation)."""
    z = phases(pool, levels)
    for p, q, mean, deviation in moments:
        actual = np.mean(np.prod([z] * p + [z.conj()] * q, axis=0))
        if not abs(actual - mean) <= 8 * deviation / np.sqrt(z.size) + 2e-3 * abs(mean):
            return False, {f"E[z**{p} conj(z)**{q}]": actual}, mean
    return True, None, None


def entries_are_independent(pool: Array, levels: int | None) -> Outcome:
    z = phases(pool, levels)
    power = np.mean(np.abs(np.fft.fft(z - z.mean())) ** 2, axis=0)
    correlation = np.abs(np.fft.ifft(power / power.mean()))
    lag = 1 + int(correlation[1:].argmax())
    actual = {"lag": lag, "correlation": correlation[lag]}
    return correlation[lag] < 12 / np.sqrt(z.size), actual, "no correlation between entries"


def inputs_are_kept(function: Function, native: Function, *inputs: Any) -> Outcome:
    given = [native(x) if isinstance(x, np.ndarray) else x for x in inputs]
    function(*given)
    after = [to_numpy(x) for x in given]
    return all(map(np.array_equal, after, inputs)), after, list(inputs)


def result_is_kept(function: Function, native: Function, first: Any, second: Any) -> Outcome:
    result = function(*(native(x) if isinstance(x, np.ndarray) else x for x in first))
    before = to_numpy(result)
    function(*(native(x) if isinstance(x, np.ndarray) else x for x in second))
    return np.array_equal(to_numpy(result), before, equal_nan=True), to_numpy(result), before


def stays_in_space(result: Array, like: Array, space: Any, slack: float = 1e-2) -> Outcome:
    """The space is a list of allowed entries, "unit modulus", "real" or "complex"."""
    if result.shape != like.shape or not is_vector(result, len(like), False)[0]:
        return False, result, f"finite numbers of shape {like.shape}"
    if space == "unit modulus":
        holds = np.allclose(np.abs(result), 1, atol=slack)
    elif space in ("real", "complex"):
        holds = space == "complex" or not np.iscomplexobj(result)
    else:
        holds = bool(np.isin(result, space).all())
    return holds, result, f"entries: {space}"


def equals_fold(many: Function, two: Function, vectors: Array, relative: float) -> Outcome:
    expected, uncancelled = reduce(two, vectors), reduce(two, abs(vectors).astype(vectors.dtype))
    size = np.abs([expected * 1.0, uncancelled * 1.0]).max()
    return agree(many(vectors), expected, relative * size)


def one_member_is_itself(bundle: Function, like: Function, x: Array) -> Outcome:
    result = bundle(x[None])
    return result.shape == x.shape and like(result, x) >= 0.4 * like(x, x), result, x


def resembles_every_member(bundle: Function, like: Function, pool: Array, n: int) -> Outcome:
    groups = pool[: 8 * n].reshape(8, n, *pool.shape[1:])
    bundles = [bundle(group) for group in groups]
    members = np.mean([[like(b, x) for x in g] for b, g in zip(bundles, groups, strict=True)], 0)
    outsider = np.mean([like(b, x) for b, x in zip(bundles, pool[8 * n :], strict=False)])
    holds = members.min() > max(0.12, 0.7 * members.max()) and abs(outsider) < 0.1
    actual = {"members": members.round(2), "outsider": outsider.round(2)}
    return holds, actual, "the same resemblance to each member, and none to an outsider"


def remembers_hundreds(bundle: Function, like: Function, pool: Array) -> Outcome:
    result = bundle(pool)
    quarters = [np.mean([like(result, x) for x in part]) for part in np.array_split(pool, 4)]
    noise = 1 / np.sqrt(len(pool) / 4 * len(pool[0]))
    holds = min(quarters) > max(noise, max(quarters) - 12 * noise)
    return holds, np.round(quarters, 3), "each quarter of the members resembles the bundle equally"


def repeats_dominate(bundle: Function, like: Function, pool: Array, repeats: int) -> Outcome:
    vectors = pool.copy()
    vectors[-repeats:] = pool[-1]
    actual = like(bundle(vectors), pool[-1])
    return actual > 0.75, actual, "a resemblance near 1 to the repeated member"


def with_repeats(pool: Array, count: int) -> Array:
    return pool[np.random.default_rng(count).integers(len(pool), size=count)]


def is_finite_after_cancelling(bundle: Function, x: Array, entries: int) -> Outcome:
    vectors = np.stack([x, x])
    vectors[1, :entries] = -x[:entries]
    result = bundle(vectors)
    return bool(np.isfinite(result).all()), result, "finite entries"


def unbinding(bind: Function, inverse: Function) -> Function:
    return lambda z, key: bind(z, inverse(key))


def hides_operands(bind: Function, like: Function, pool: Array) -> Outcome:
    pairs = zip(pool[:16], pool[16:], strict=False)
    actual = np.mean([[like(bind(x, y), z) for z in (x, y)] for x, y in pairs], axis=0)
    return np.abs(actual).max() < 0.15, actual.round(2), "no resemblance to either operand"


def right_key_recovers(bind: Function, unbind: Function, like: Function, pool: Array) -> Outcome:
    pairs = zip(pool[:16], pool[16:], strict=False)
    actual = np.median([like(unbind(bind(x, key), key), x) for x, key in pairs])
    return actual > 0.45, actual, "a resemblance of 0.5 or more to the value"


def wrong_key_fails(bind: Function, unbind: Function, like: Function, pool: Array) -> Outcome:
    triples = zip(pool[:24], pool[24:], pool[48:], strict=False)
    actual = max(like(unbind(bind(x, key), other), x) for x, key, other in triples)
    return actual < 0.4, actual, "no resemblance to the value"


def table_recovers(lookup: Function, like: Function, pool: Array, n: int) -> Outcome:
    keys, values = pool[:n], pool[n : 2 * n]
    result = lookup(keys, values, keys[0])
    found = np.array([like(result, value) for value in values])
    holds = found[0] > 0.25 and found[0] > found[1:].max(initial=-1) + 0.05
    return holds, found.round(2), "a clear resemblance to the first value, and none to the others"


def exponents_add(
    power: Function, bind: Function, like: Function, x: Array, a: float, b: float
) -> Outcome:
    actual = like(bind(power(x, a), power(x, b)), power(x, a + b))
    return actual > 0.99, actual, 1.0


def first_power_is_itself(power: Function, x: Array, relative: float) -> Outcome:
    return alike(power(x, 1.0), x, relative)


def shifts_add(permute: Function, x: Array, j: int, k: int) -> Outcome:
    return alike(permute(permute(x, j), k), permute(x, j + k) if j + k else x, 0)


def shift_hides(permute: Function, like: Function, x: Array, k: int) -> Outcome:
    moved = permute(x, k)
    kept = np.array_equal(np.sort(moved.ravel()), np.sort(x.ravel()))
    actual = {"same entries": kept, "resemblance": like(moved, x)}
    return kept and like(moved, x) < 0.4, actual, "the same entries in an unrelated order"


def similarity_is_symmetric(similarity: Function, x: Array, y: Array) -> Outcome:
    actual, expected = similarity(x, y), similarity(y, x)
    return bool(np.allclose(actual, expected, 1e-2, 1e-2, equal_nan=True)), actual, expected


def self_similarity_is(similarity: Function, x: Array, expected: float) -> Outcome:
    return agree(similarity(x, x), expected, 1e-2)


def chance_is_narrow(similarity: Function, pool: Array) -> Outcome:
    """Unrelated pairs cluster at one value, far from that of a vector with itself."""
    same = np.mean([similarity(x, x) for x in pool[:4]], dtype=float)
    chance = np.array([similarity(x, y) for x, y in zip(pool[:64], pool[64:], strict=False)], float)
    holds = 0 < chance.std() < 3 * abs(same - chance.mean()) / np.sqrt(len(pool[0]))
    actual = {"itself": same, "chance": chance.mean(), "spread": chance.std()}
    return holds, actual, "a spread near 1/sqrt(d) of the gap between itself and chance"


def sample_mean_is(
    quantity: Function, pool: Array, count: int, mean: float, bias: float
) -> Outcome:
    sample = np.array([quantity(*x) for x in pool.reshape(count, -1, pool.shape[-1])], float)
    allowed = 8 * sample.std() / np.sqrt(count) + 1e-2 * np.abs(sample).mean() + bias
    return agree(sample.mean(), mean, allowed)


def sample_variance_is(
    quantity: Function, pool: Array, count: int, variance: float, may_be_less: bool
) -> Outcome:
    sample = np.array([quantity(*x) for x in pool.reshape(count, -1, pool.shape[-1])], float)
    actual, rounding = sample.var(), 1e-4 * np.mean(sample**2) + 1e-12
    least = 0 if may_be_less else variance / 2.5
    return least - rounding <= actual <= 2.5 * variance + rounding, actual, variance
