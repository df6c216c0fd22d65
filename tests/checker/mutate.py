"""Weakens the checker one guard at a time: `python -m tests.checker.mutate [PART OF NAME]`.

A mutant drops a check, drops one part of a condition, or moves the edge of a comparison. A first
run notes the tests in which each mutant would act differently, and only those are run on it. A
mutant that passes them is listed, unless harmless_mutants.txt says why it admits no false claim.
"""

import ast
import builtins
import copy
import importlib
import os
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path
from types import CodeType

import pytest
from _pytest.runner import runtestprotocol

HERE = Path(__file__).parent
CHECKER = HERE.parents[1] / "hdcalgebra/checker"
EDGES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}
SECONDS = 60  # of processor time; a mutant that takes longer counts as caught


def changes(node):
    """A name, the mutated node, and a part with the value that the mutant gives that part."""
    true = ast.Constant(True)
    match node:
        case ast.Call(func=ast.Name(id="require") | ast.Attribute(attr="presume"), args=[c, *_]):
            yield f"no {ast.unparse(c)}", ast.Constant(None), c, true
        case ast.BoolOp(op=ast.And(), values=values):
            for part in values:
                kept = [ast.BoolOp(ast.Or(), [v, true]) if v is part else v for v in values]
                yield f"without {ast.unparse(part)}", ast.BoolOp(ast.And(), kept), part, true
        case ast.Compare(ops=ops):
            for k, op in enumerate(ops):
                if type(op) in EDGES:
                    moved = copy.copy(node)
                    moved.ops = [*ops[:k], EDGES[type(op)](), *ops[k + 1 :]]
                    yield f"edge {ast.unparse(moved)}", moved, node, moved


def functions():
    """Each function of the checker, with its tree and the name of its class."""
    for path in sorted(CHECKER.glob("[a-z]*.py")):
        module = importlib.import_module(f"hdcalgebra.checker.{path.stem}")
        for top in ast.parse(path.read_text()).body:
            in_class = isinstance(top, ast.ClassDef)
            for tree in top.body if in_class else [top]:
                if isinstance(tree, ast.FunctionDef):
                    found = vars(getattr(module, top.name) if in_class else module)[tree.name]
                    yield f"{path.stem}.{tree.name}", getattr(found, "fget", found), tree


def install(function, tree):
    """Give a function other code. The class around it lets `super()` compile."""
    holder = ast.parse("class Holder: pass")
    holder.body[0].body = [tree]
    code = compile(ast.unparse(holder), "mutant", "exec")
    for name in ("Holder", tree.name):
        code = next(c for c in code.co_consts if isinstance(c, CodeType) and c.co_name == name)
    function.__code__ = code


def watched(node, watches):
    """A copy of a tree in which each watched part reports when its mutant would differ."""
    if isinstance(node, list):
        return [watched(part, watches) for part in node]
    if not isinstance(node, ast.AST):
        return node
    new = type(node)(**{key: watched(part, watches) for key, part in ast.iter_fields(node)})
    for number, other in watches.get(node, ()):
        new = ast.Call(ast.Name("watch"), [ast.Constant(number), new, other], [])
    return ast.copy_location(new, node) if hasattr(node, "lineno") else new


def passes(items):
    return all(r.passed for item in items for r in runtestprotocol(item, log=False))


class Mutation:
    def __init__(self, wanted):
        self.wanted, self.mutants, self.survivors = wanted, [], []

    def affected_tests(self, items):
        """For each mutant, the tests in which it acts differently, the quickest first."""
        affected, originals = defaultdict(dict), []

        def watch(number, value, mutated):
            if type(mutated) is not bool or bool(value) != mutated:
                affected[number][item] = None
            return value

        for name, function, tree in functions():
            watches = defaultdict(list)
            for node in ast.walk(tree):
                for words, new, part, other in changes(node):
                    if self.wanted in f"{name}: {words}":
                        watches[part].append((len(self.mutants), other))
                        changed = copy.deepcopy(tree, {id(node): new})
                        self.mutants.append((f"{name}: {words}", function, changed))
            originals.append((function, function.__code__))
            install(function, watched(tree, watches))
        builtins.watch = watch
        seconds = {}
        for item in items:
            start = time.process_time()
            assert passes([item]), item.nodeid
            seconds[item] = time.process_time() - start
        for function, code in originals:
            function.__code__ = code
        return [sorted(affected[k], key=seconds.get) for k in range(len(self.mutants))]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        lines = (HERE / "harmless_mutants.txt").read_text().splitlines()
        self.harmless = {line.strip() for line in lines if line.startswith(" ")}
        affected = self.affected_tests(session.items)
        running = {}

        def finish_one():
            child, status = os.wait()
            name, tests = running.pop(child)
            if status == 0:
                self.survivors.append(name)
                if name not in self.harmless:
                    print(f"survived {tests} tests: {name}", flush=True)

        for number, (name, function, changed) in enumerate(self.mutants):
            if len(running) == os.cpu_count():
                finish_one()
            if not (child := os.fork()):
                signal.setitimer(signal.ITIMER_PROF, SECONDS)
                install(function, changed)
                os._exit(not passes(affected[number]))
            running[child] = name, len(affected[number])
        while running:
            finish_one()
        return True


def main(wanted=""):
    run = Mutation(wanted)
    failed = pytest.main(["-qq", "-s", "--tb=no", "-p", "no:cacheprovider", str(HERE)], [run])
    if failed:
        sys.exit("The run did not finish, so nothing is counted.")
    for name in sorted(run.harmless.difference(run.survivors)):
        if wanted in name:
            print(f"listed as harmless, but caught or gone: {name}")
    print(f"{len(run.mutants)} mutants, {len(run.mutants) - len(run.survivors)} caught")
    sys.exit(not run.harmless.issuperset(run.survivors))


if __name__ == "__main__":
    main(*sys.argv[1:])
