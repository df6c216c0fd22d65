"""Python source for live objects: functions, what they refer to, and plain data."""

import ast
import copy
import dis
import inspect
import sys
import sysconfig
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle
import numpy as np

_Definition = ast.Lambda | ast.FunctionDef
_PACKAGE = __name__.partition(".")[0]
_INSTALLED = tuple(sysconfig.get_path(place) for place in ("stdlib", "purelib", "platlib"))


class Sources:
    """Collects the imports and definitions that a stand-alone script needs."""

    def __init__(self, reserved: tuple[str, ...] = ()) -> None:
        self.imports: set[str] = set()
        self.folders: set[str] = set()  # of the user's own modules, which are not installed
        self.blocks: list[str] = []
        self._owners: dict[str, Any] = dict.fromkeys(reserved, self)
        self.define("np", np)

    def claim(self, wish: str, owner: Any) -> tuple[str, bool]:
        """A name for an object, and whether it has yet to be defined."""
        name = wish
        while name in self._owners and self._owners[name] is not owner:
            name += "_"
        is_new = name not in self._owners
        self._owners[name] = owner
        return name, is_new

    def define(self, wish: str, value: Any) -> str:
        """Bind a name at the top of the script to the value."""
        name, is_new = self.claim(wish, value)
        if not is_new:
            return name
        if isinstance(value, ModuleType):
            self._locate(value)
            alias = "" if name == value.__name__ else f" as {name}"
            self.imports.add(f"import {value.__name__}{alias}")
        elif (home := _home(value)) is not None:
            self._locate(sys.modules[home])
            alias = "" if name == value.__name__ else f" as {name}"
            self.imports.add(f"from {home} import {value.__name__}{alias}")
        elif isinstance(node := _definition(value), ast.FunctionDef):
            self.blocks.append(f"\n{self._function(value, node, name)}\n")
        else:
            self.blocks.append(f"{name} = {self.refer(value)}")
        return name

    def refer(self, value: Any) -> str:
        """An expression for the value."""
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biufc":
            entries = str(value.astype(str).tolist()).replace("'", "")
            for word in ("nan", "inf"):
                entries = entries.replace(f"{word}j", f"{word}*1j").replace(word, f"np.{word}")
            return f"np.array({entries}, {value.dtype.name!r})"
        if isinstance(value, float) and not np.isfinite(value):
            return f"float('{value}')"
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        if type(value) in (list, tuple):
            items = ", ".join(map(self.refer, value))
            return f"[{items}]" if type(value) is list else f"({items}{',' * (len(value) == 1)})"
        if type(value) is dict:
            pairs = (f"{self.refer(key)}: {self.refer(item)}" for key, item in value.items())
            return "{" + ", ".join(pairs) + "}"
        return self._object(value)

    def _object(self, value: Any) -> str:
        if isinstance(value, ModuleType):
            return self.define(value.__name__.replace(".", "_"), value)
        if (home := _home(value)) is not None:
            if "." in home:
                return self.define(value.__name__, value)
            return f"{self._package(home)}.{value.__name__}"
        if isinstance(value, partial):
            arguments = [*map(self.refer, (value.func, *value.args))]
            arguments += [f"{key}={self.refer(item)}" for key, item in value.keywords.items()]
            return f"{self.refer(partial)}({', '.join(arguments)})"
        if isinstance(value, MethodType):
            return f"{self.define('owner', value.__self__)}.{value.__name__}"
        if isinstance(node := _definition(value), ast.Lambda):
            return self._function(value, node)
        if node is not None:
            return self.define(value.__name__, value)
        if not isinstance(value, FunctionType) and hasattr(value, "__wrapped__"):
            return self.refer(value.__wrapped__)  # such as the function under jax.jit
        package, _, attribute = repr(value).partition(".")  # such as torch.int8
        if package in sys.modules and vars(sys.modules[package]).get(attribute) is value:
            return f"{self._package(package)}.{attribute}"
        return self._pickled(value)

    def _package(self, name: str) -> str:
        return "np" if name == "numpy" else self.define(name, sys.modules[name])

    def _pickled(self, value: Any) -> str:
        self._locate(inspect.getmodule(value if callable(value) else type(value)))
        try:
            data = cloudpickle.dumps(value)
        except Exception:  # locks, open files and the like have no portable form
            return repr(f"put your {type(value).__name__} here")
        return f"{self._package('pickle')}.loads({data!r})"

    def _locate(self, module: ModuleType | None) -> None:
        file = getattr(module, "__file__", None)
        if module and file and module.__name__ != "__main__" and not _is_installed(module):
            depth = module.__name__.count(".") + hasattr(module, "__path__")
            self.folders.add(str(Path(file).resolve().parents[depth]))

    def _function(self, function: FunctionType, node: _Definition, name: str = "") -> str:
        code = function.__code__
        outer = {key: function.__globals__[key] for key in _globals(code, function.__globals__)}
        for key, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            outer[key] = cell.cell_contents
        renamed = {key: self.define(key, value) for key, value in outer.items()}
        node = _Plain(renamed).visit(copy.deepcopy(node))
        keywords = function.__kwdefaults__ or {}
        node.args.defaults = [ast.Name(self.refer(v)) for v in function.__defaults__ or ()]
        node.args.kw_defaults = [
            ast.Name(self.refer(keywords[a.arg])) if a.arg in keywords else None
            for a in node.args.kwonlyargs
        ]
        if isinstance(node, ast.FunctionDef):
            node.name, node.decorator_list = name, []
        return ast.unparse(node)


class _Plain(ast.NodeTransformer):
    """Drops annotations, and renames what the function takes from outside."""

    def __init__(self, renamed: dict[str, str]) -> None:
        self.renamed = renamed

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self.renamed.get(node.id, node.id))

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(self.renamed.get(node.arg, node.arg))

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)


def _is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    return module.__name__ != "__main__" if file is None else file.startswith(_INSTALLED)


def _is_importable(module: ModuleType) -> bool:
    """Whether a script can import the module without the audit. Other functions are copied."""
    if module.__name__.partition(".")[0] == _PACKAGE:
        return not module.__name__.startswith(str(__package__))
    homes = (
        value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
        for value in list(vars(module).values())
    )
    is_own = module.__name__ != "__main__" and hasattr(module, "__file__")
    return _is_installed(module) or (is_own and not any(_PACKAGE in str(h) for h in homes))


def _home(value: Any) -> str | None:
    """The outermost importable module that offers the value under its own name."""
    name, module = getattr(value, "__name__", None), getattr(value, "__module__", None)
    if not isinstance(name, str) or not isinstance(module, str) or module not in sys.modules:
        return None
    if not _is_importable(sys.modules[module]):
        return None
    path = module.lstrip("_").split(".")
    homes = (".".join(path[:end]) for end in range(1, len(path) + 1))
    return next((h for h in homes if getattr(sys.modules.get(h), name, None) is value), None)


def _globals(code: CodeType, known: dict[str, Any]) -> list[str]:
    names = [i.argval for i in dis.get_instructions(code) if i.opname == "LOAD_GLOBAL"]
    for inner in code.co_consts:
        names += _globals(inner, known) if isinstance(inner, CodeType) else []
    return [name for name in names if name in known and name.isidentifier()]


def _definition(value: Any) -> _Definition | None:
    """The syntax tree of a Python function, if its source can be found."""
    if not isinstance(value, FunctionType):
        return None
    code = value.__code__
    with suppress(OSError, SyntaxError):
        candidates = _definitions("".join(inspect.findsource(code)[0]))
        on_line = candidates.get((code.co_name, code.co_firstlineno), [])
        found = [node for node in on_line if _has(node, code)]
        return max(found, key=lambda node: node.col_offset, default=None)
    return None


def _has(node: _Definition, code: CodeType) -> bool:
    """Whether a lambda's body holds the code; several lambdas may share a line."""
    if isinstance(node, ast.FunctionDef):
        return True
    body = node.body
    first, last = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    starts = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    return any(first <= (line, column or 0) < last for line, column in starts)


@lru_cache(maxsize=32)
def _definitions(source: str) -> dict[tuple[str, int], list[_Definition]]:
    found: dict[tuple[str, int], list[_Definition]] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            line = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
            found.setdefault((node.name, line), []).append(node)
    return found
