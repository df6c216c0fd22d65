"""Generated source, loaded and ready to call."""

import functools
import hashlib
import inspect
import linecache
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hdcalgebra.codegen.emit import MARKER
from hdcalgebra.errors import InputError
from hdcalgebra.files import write_atomically


@dataclass(frozen=True, eq=False)
class Kernel:
    """A generated function. Call it with one keyword for each name in the term.

    JAX is loaded at the first call, so generating and writing the source does not need it.
    """

    source: str = field(repr=False)
    name: str = "kernel"
    parameters: Mapping[str, str] = field(default_factory=dict)  # name in the term -> in the source
    static: tuple[str, ...] = ("d",)
    kinds: Mapping[str, str] = field(default_factory=dict)  # "bits" and "permutation" are checked

    def __call__(self, *positional: Any, **arguments: Any) -> Any:
        """Run the function under `jax.jit`."""
        if positional:
            raise InputError(f"a kernel takes keywords only: {', '.join(self._keywords)}")
        return self._run(self._jitted, arguments)

    def function(self, /, **arguments: Any) -> Any:
        """Run the function without `jax.jit`."""
        return self._run(inspect.unwrap(self._namespace[self.name]), arguments)

    def with_numpy(self, /, **arguments: Any) -> Any:
        """Run the same source on NumPy, which compiles nothing: quick for many small shapes."""
        return self._run(self._on_numpy, arguments)

    def pack(self, x: Any) -> Any:
        """Vectors as the uint32 words that a packed kernel takes."""
        return self._packing("pack")(x)

    def unpack(self, words: Any, d: int) -> Any:
        """The vectors of dimension `d` that packed words hold."""
        return self._packing("unpack")(words, d)

    def _packing(self, name: str) -> Any:
        if name not in self._namespace:
            raise InputError(f"only a kernel compiled with packed=True has {name}")
        return self._namespace[name]

    def write(self, path: str | Path) -> None:
        """Save the source. A file that this generator did not write is never replaced."""
        write_generated(Path(path), self.source)

    def _run(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> Any:
        keywords = self._keywords
        if not self._required <= arguments.keys() <= keywords.keys():
            unknown = [f"there is no {name}" for name in arguments if name not in keywords]
            missing = [f"{name} is missing" for name in sorted(self._required - arguments.keys())]
            faults = ", ".join(unknown + missing)
            raise InputError(f"the kernel takes {', '.join(keywords)}: {faults}")
        try:
            return function(**{keywords[n]: self._convert(n, v) for n, v in arguments.items()})
        except InputError:
            raise
        except (TypeError, ValueError, OverflowError, ZeroDivisionError) as error:
            raise InputError(f"the kernel cannot take these arguments: {error}") from error

    def _convert(self, name: str, value: Any) -> Any:
        """An argument as JAX takes it. Values are checked here, since `jit` hides them."""
        if self._keywords[name] in self.static:
            return value.item() if getattr(value, "shape", None) == () else value
        if type(value) in (list, tuple, range):
            value = np.asarray(value)
        kind = self.kinds.get(name)
        concrete = kind and not isinstance(value, self._namespace["jax"].core.Tracer)
        if concrete and kind == "permutation" and np.ndim(value):
            if not (np.sort(value) == np.arange(np.shape(value)[-1])).all():
                raise InputError(f"{name} must hold each place from 0 to d - 1 exactly once")
        elif concrete and getattr(value, "dtype", bool) != bool:  # noqa: E721
            if not np.isin(value, (0, 1)).all():
                raise InputError(f"{name} must hold bits, 0 or 1: for +1 and -1, pass {name} < 0")
            return np.asarray(value, bool)
        return value

    @functools.cached_property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self._namespace[self.name]).parameters

    @functools.cached_property
    def _keywords(self) -> Mapping[str, str]:
        written = {identifier: name for name, identifier in self.parameters.items()}
        return {written.get(identifier, identifier): identifier for identifier in self._signature}

    @functools.cached_property
    def _required(self) -> set[str]:
        empty = inspect.Parameter.empty
        return {n for n, i in self._keywords.items() if self._signature[i].default is empty}

    @functools.cached_property
    def _code(self) -> Any:
        filename = f"<kernel {hashlib.sha256(self.source.encode()).hexdigest()[:12]}>"
        linecache.cache[filename] = (len(self.source), None, self.source.splitlines(True), filename)
        return compile(self.source, filename, "exec")

    def _load(self, **replacements: Any) -> dict[str, Any]:
        namespace: dict[str, Any] = {"__name__": __name__}
        exec(self._code, namespace)  # our own source: the user's text is only in its strings
        namespace.update(InputError=InputError, **replacements)
        return namespace

    @functools.cached_property
    def _namespace(self) -> dict[str, Any]:
        return self._load()

    @functools.cached_property
    def _jitted(self) -> Callable[..., Any]:
        import jax

        static = [name for name in self.static if name in self._signature]
        return jax.jit(inspect.unwrap(self._namespace[self.name]), static_argnames=static)

    @functools.cached_property
    def _on_numpy(self) -> Any:
        from hdcalgebra.codegen import on_numpy

        return inspect.unwrap(self._load(jnp=on_numpy.Numpy(), lax=on_numpy.Lax())[self.name])


def write_generated(path: Path, source: str) -> None:
    """Write `source` to a new file, or over one that starts with the generator's marker."""
    if path.exists() or path.is_symlink():
        if not path.is_file():
            raise InputError(f"{path} is not a regular file: choose another name")
        try:
            with path.open("rb") as existing:
                start = existing.read(len(MARKER))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if start != MARKER.encode():
            raise InputError(
                f"{path} was not written by hdcalgebra: move it or choose another name"
            )
    write_atomically(path, source)
