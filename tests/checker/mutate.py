"""Weakens the checker one guard at a time: `python -m tests.checker.mutate [PART OF NAME]`.

A mutant drops a check, drops one part of a condition, or moves the edge of a comparison. The tests
of this folder must fail on it, unless harmless_mutants.txt says why it admits no false claim.
"""

import ast
import copy
import importlib
import importlib.machinery
import multiprocessing
import os
import signal
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
CHECKER = HERE.parents[1] / "hdcalgebra/checker"
EDGES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
SECONDS = 120


def changes(node):
    match node:
        case ast.Call(func=ast.Name(id="require") | ast.Attribute(attr="presume")):
            yield f"no {ast.unparse(node.args[0])}", ast.Constant(None)
        case ast.BoolOp(op=ast.And(), values=values):
            for k, dropped in enumerate(values):
                rest = [*values[:k], *values[k + 1 :]]
                kept = ast.BoolOp(ast.And(), rest) if rest[1:] else rest[0]
                yield f"without {ast.unparse(dropped)}", kept
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                if type(op) in EDGES:
                    moved = copy.copy(node)
                    moved.ops = [*ops[:k], EDGES[type(op)](), *ops[k + 1 :]]
                    yield f"edge {ast.unparse(moved)}", moved


def mutants():
    """The name, the file and the source of each mutant."""
    for path in sorted(CHECKER.glob("*.py")):
        tree = ast.parse(path.read_text())
        members = (part for top in tree.body for part in (top, *getattr(top, "body", ())))
        for function in (part for part in members if isinstance(part, ast.FunctionDef)):
            for node in ast.walk(function):
                for words, new in changes(node):
                    changed = copy.deepcopy(tree, {id(node): new})
                    yield f"{path.stem}.{function.name}: {words}", path, ast.unparse(changed)


def survives(mutant):
    name, path, source = mutant
    loader = importlib.machinery.SourceFileLoader
    usual = loader.get_code
    loader.get_code = lambda self, module: (
        compile(source, path, "exec") if Path(self.path) == path else usual(self, module)
    )
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(SECONDS)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    plugins = ["-p", "no:cacheprovider", "--disable-plugin-autoload", "--assert=plain"]
    return name, pytest.main(["-x", "--tb=no", *plugins, str(HERE)]) == 0


def main(wanted=""):
    for module in ("hypothesis", "z3", "hdcalgebra.reference", "hdcalgebra.moments"):
        importlib.import_module(module)
    lines = (HERE / "harmless_mutants.txt").read_text().splitlines()
    harmless = {line.strip() for line in lines if line.startswith(" ")}
    chosen, survivors = [mutant for mutant in mutants() if wanted in mutant[0]], []
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        for name, survived in pool.imap(survives, chosen):
            survivors += [name] * survived
            if survived and name not in harmless:
                print(f"survived: {name}", flush=True)
    print(f"{len(chosen)} mutants, {len(chosen) - len(survivors)} caught")
    sys.exit(not harmless.issuperset(survivors))


if __name__ == "__main__":
    main(*sys.argv[1:])
