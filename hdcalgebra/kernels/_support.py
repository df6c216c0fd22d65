"""What generated kernels do with their arguments: check shapes, settle types, rank scores.

The generator copies the helpers of this package's private modules into standalone modules, so they
use nothing but JAX and each other.
"""

import functools
import inspect
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from hdcalgebra.errors import InputError

_Function = TypeVar("_Function", bound=Callable[..., Any])


def _jit(*static: str) -> Callable[[_Function], _Function]:
    """`jax.jit`, where batch axes always broadcast and a list of arrays is stacked."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        names = tuple(signature.parameters)

        @functools.wraps(function)
        def traced(*args: Any, **kwargs: Any) -> Any:
            try:
                given = signature.bind(*args, **kwargs).arguments
            except TypeError as error:
                call = f"{function.__name__}({', '.join(names)})"
                raise InputError(f"the call is {call}: {error}") from None
            fixed = {name: given.pop(name) for name in static if name in given}
            with jax.numpy_rank_promotion("allow"), jax.numpy_dtype_promotion("standard"):
                for name, value in given.items():
                    given[name] = _stack(name, value) if isinstance(value, list | tuple) else value
                return _partitioned(lambda arrays: function(**arrays, **fixed), given)

        jitted = jax.jit(traced, static_argnames=static)

        def shortened(name: str, value: Any) -> Any:
            """`jit` takes each item of a list as an argument, and thousands compile for minutes."""
            if type(value) not in (list, tuple):
                return value
            if name in static:
                return tuple(value)
            return _stack(name, value) if len(jax.tree.leaves(value)) > 256 else value

        @functools.wraps(jitted, assigned=(*functools.WRAPPER_ASSIGNMENTS, "lower", "trace"))
        def called(*args: Any, **kwargs: Any) -> Any:
            for value in (*args, *kwargs.values()) if kwargs else args:
                if type(value) is list or type(value) is tuple:
                    first = (*map(shortened, names, args), *args[len(names) :])
                    return jitted(*first, **{n: shortened(n, v) for n, v in kwargs.items()})
            return jitted(*args, **kwargs)

        return cast(_Function, called)

    return decorate


def _stack(name: str, parts: list[Any] | tuple[Any, ...]) -> Any:
    """The array that a list holds. A list of distributions gives one with a further axis."""
    shapes = sorted({jnp.shape(part) for part in jax.tree.leaves(parts)})
    _require(len(shapes) < 2, f"the arrays in {name} must have one shape, got {shapes}")
    if parts and hasattr(parts[0], "__dataclass_fields__"):
        _require(len(set(map(type, parts))) == 1, f"the members of {name} must be of one type")
        return jax.tree.map(lambda *leaves: jnp.stack(leaves), *parts)
    return jnp.asarray(parts)


def _partitioned(function: Callable[[Any], Any], arrays: Any) -> Any:
    """Call a function. Where JAX cannot type an explicit sharding, XLA partitions it instead."""
    meshes = [jax.typeof(x).sharding.mesh for x in jax.tree.leaves(arrays)]
    mesh = next((mesh for mesh in meshes if mesh.explicit_axes), None)
    try:
        return function(arrays)
    except Exception:  # JAX does not export its ShardingTypeError
        if mesh is None:
            raise
    with jax.sharding.use_abstract_mesh(mesh):
        return jax.sharding.auto_axes(function, out_sharding=jax.P())(arrays)


def _checked(*integers: str, **tables: str) -> Callable[[_Function], _Function]:
    """Check the values that `jit` hides: integers must fit, and places must be in their table."""

    def decorate(function: _Function) -> _Function:
        signature = inspect.signature(function)
        positions = [(name, list(signature.parameters).index(name)) for name in integers]

        @functools.wraps(function, assigned=(*functools.WRAPPER_ASSIGNMENTS, "lower", "trace"))
        def checked(*args: Any, **kwargs: Any) -> Any:
            for name, position in positions:
                _fits(name, args[position] if position < len(args) else kwargs.get(name, 0))
            if not tables:
                return function(*args, **kwargs)
            given = signature.bind(*args, **kwargs).arguments
            for name in tables:
                if isinstance(given[name], list | tuple | range):
                    given[name] = jnp.asarray(given[name])
            result = function(**given)
            for name, table in tables.items():
                places, n = given[name], jnp.asarray(given[table]).shape[-2]
                ends = (places.min(), places.max()) if places.size else ()
                for end in (int(end) for end in ends if not isinstance(end, jax.core.Tracer)):
                    _require(0 <= end < n, f"{name} must be from 0 to {n - 1}, got {end}")
            return result

        return cast(_Function, checked)

    return decorate


def _fits(name: str, value: Any) -> None:
    """Refuse an integer that JAX would cut down on its way in, as it does a NumPy int64."""
    if isinstance(value, int):
        if not -(2**31) < value < 2**31:
            bits = 8 * jnp.result_type(int).itemsize
            message = f"{name} must fit in {bits} bits: reduce a shift mod d first"
            _require(abs(value) < 2 ** (bits - 1), message)
    elif isinstance(value, list | tuple | range):
        for part in value:
            _fits(name, part)
    elif hasattr(value, "dtype") and not isinstance(value, Array) and value.dtype.kind in "iu":
        _fits(name, max(-int(value.min(initial=0)), int(value.max(initial=0))))


def _shapes(
    d: int | None, /, **arguments: tuple[ArrayLike, tuple[str, ...]]
) -> tuple[int, tuple[int, ...]]:
    """The dimension and the batch shape, from each argument and the names of its last axes."""
    if d is not None and _count("d", d) < 1:
        raise InputError(f"d must be at least 1, got {d}")
    batch: tuple[int, ...] = ()
    for name, (array, axes) in sorted(arguments.items(), key=lambda item: "words" in item[1][1]):
        shape = jnp.shape(array)
        split = len(shape) - len(axes)
        if d is None and {"d", "words"} & set(axes) and split >= 0 and shape[-1]:
            d = shape[-1] if "d" in axes else 32 * shape[-1]  # words tell d only that far
        sizes = {"d": d, "words": -(-d // 32)} if d else {}
        if split < 0 or (axes and axes[-1] != "n" and shape[-1] != sizes.get(axes[-1])):
            expected = ", ".join(["...", *(str(sizes.get(axis, axis)) for axis in axes)])
            raise InputError(f"{name} must have shape ({expected}), got {shape}")
        try:
            batch = jnp.broadcast_shapes(batch, shape[:split])
        except ValueError:
            message = f"the batch axes of {name} must broadcast with {batch}, got {shape[:split]}"
            raise InputError(message) from None
    if d is None:
        raise InputError("no argument gives the dimension: pass d=")
    return d, batch


def _dimension(**vectors: ArrayLike) -> int:
    """The length of the last axis, which all the vectors must share."""
    return _shapes(None, **{name: (x, ("d",)) for name, x in vectors.items()})[0]


def _sizes(key: Array, shape: int | tuple[int, ...]) -> tuple[int, ...]:
    """The shape of vectors to draw: their batch axes, and then d."""
    seed = jnp.ndim(key) == 0 and not jnp.issubdtype(jnp.result_type(key), jax.dtypes.prng_key)
    _require(not seed, "key must come from jax.random.key(seed), got a number")
    sizes = tuple(_count("shape", n) for n in (shape if isinstance(shape, tuple) else (shape,)))
    valid = bool(sizes) and sizes[-1] >= 1 and min(sizes) >= 0
    _require(valid, f"shape must be (..., d) with d at least 1, got {shape}")
    return sizes


def _count(name: str, value: object) -> int:
    """An integer that fixes a shape, and so cannot be traced."""
    if isinstance(value, bool | jax.core.Tracer) or not hasattr(value, "__index__"):
        raise InputError(f"{name} must be a plain integer (static under jit), got {value!r}")
    return int(value.__index__())


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(message)


def _length(name: str, given: int | None, /, **implied: int) -> int:
    """A count: as given, or else as the lengths of the families imply."""
    if given is None and len(set(implied.values())) > 1:
        found = ", ".join(f"{name} = {n} from {family}" for family, n in implied.items())
        raise InputError(f"the families must agree in length, got {found}")
    n = next(iter(implied.values())) if given is None and implied else _count(name, given)
    _require(n >= 1, f"{name} must be at least 1, got {n}")
    return n


def _span(start: int, stop: int) -> range:
    _require(stop - start <= 10**7, "a range may have at most 10,000,000 terms")
    return range(start, stop)


def _whole(number: float) -> int:
    if not isinstance(number, int):
        near = abs(number) < 2**40 and math.isclose(number, round(number), rel_tol=1e-15)
        _require(near, f"a shift, count or subscript must be an integer, got {number}")
    return round(number)


def _raise(base: float, exponent: float) -> float:
    """A power of plain numbers: exact for integers, and never complex."""
    if not (isinstance(base, int) and isinstance(exponent, int) and exponent >= 0):
        _require(base != 0 or exponent >= 0, "the term divides by zero")
        _require(base >= 0 or exponent % 1 == 0, f"the term takes a root of {base}")
        return math.pow(base, exponent)
    _require((abs(base).bit_length() - 1) * exponent <= 10_000, "a number has over 10,000 bits")
    return int(base**exponent)


def _precision(*arrays: ArrayLike) -> DTypeLike:
    """float64 if an argument has that precision, else float32. Python numbers have no say."""
    typed = [x for x in arrays if hasattr(x, "dtype")]
    typed = [x for x in typed if jnp.ndim(x) or not getattr(x, "weak_type", False)]
    wide = any(jnp.result_type(x).name in ("float64", "complex128") for x in typed)
    return jnp.dtype("float64" if wide else "float32")


def _real(name: str, x: ArrayLike, dtype: DTypeLike) -> Array:
    _require(not jnp.iscomplexobj(x), f"{name} must be real, got {jnp.result_type(x)}")
    return jnp.asarray(x, dtype)


def _complex(x: ArrayLike, dtype: DTypeLike) -> Array:
    return jnp.asarray(x, jnp.complex128 if jnp.dtype(dtype).itemsize == 8 else jnp.complex64)


def _integers(name: str, k: ArrayLike) -> Array:
    """Integers, with the small types widened so that sums do not overflow."""
    _fits(name, k)
    dtype = jnp.result_type(k)
    _require(jnp.issubdtype(dtype, jnp.integer), f"{name} must hold integers, got {dtype}")
    return jnp.asarray(k, jnp.int32 if dtype.itemsize < 4 else dtype)


def _typed(name: str, x: ArrayLike, dtype: str, hint: str) -> Array:
    actual = jnp.result_type(x)
    _require(actual.name == dtype, f"{name} must have dtype {dtype}, got {actual}: {hint}")
    return jnp.asarray(x)


def _all_pairs(x: Array, y: Array) -> bool:
    """Whether broadcasting pairs each of many vectors with many others."""
    return math.prod(jnp.broadcast_shapes(x.shape, y.shape)) > 4 * max(x.size, y.size)


def _is_sharded(x: Array, axis: int) -> bool:
    """Whether the type of x says that this axis is split between devices."""
    return jax.typeof(x).sharding.spec[axis] is not None


def _top_k(scores: Array, k: int) -> tuple[Array, Array]:
    """The k highest scores and their places, best first. NaN ranks last."""
    n = scores.shape[-1]
    _require(1 <= _count("k", k) <= n, f"k must be from 1 to the {n} candidates, got {k}")
    if _is_sharded(scores, -1):  # only the scores travel, and the codebook stays where it is
        sharding = jax.typeof(scores).sharding
        scores = jax.sharding.reshard(scores, sharding.update(spec=jax.P(*sharding.spec[:-1])))
    ranks = jnp.where(jnp.isnan(scores), -jnp.inf, scores)
    places = jnp.argmax(ranks, -1, keepdims=True) if k == 1 else lax.top_k(ranks, k)[1]
    places = places.astype(jnp.int32)
    return jnp.take_along_axis(scores, places, -1), places
