"""Times the prover: `python -m benchmarks.prover`."""

import functools
import statistics
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import z3

import hdcalgebra as hdc
from benchmarks.timing import HDCALGEBRA, heading, interleaved

CASES = Path(__file__).parents[1] / "tests/cases/claims.toml"
COMMAND = [*HDCALGEBRA, "prove"]
ASSOCIATIVITY = "(x * y) * z == x * (y * z)"


def z3_associativity(d=64):
    """The seconds that Z3 takes to prove it at one dimension, without building the terms."""
    x, y, z = (z3.RealVector(name, d) for name in "xyz")

    def bind(a, b):
        return [z3.Sum([a[j] * b[(i - j) % d] for j in range(d)]) for i in range(d)]

    pairs = zip(bind(bind(x, y), z), bind(x, bind(y, z)), strict=True)
    goal = z3.Or([left - right != 0 for left, right in pairs])
    solver = z3.Then(z3.With("simplify", som=True, som_blowup=10**6), "smt").solver()
    solver.add(goal)
    start = time.perf_counter()
    assert solver.check() == z3.unsat
    return time.perf_counter() - start


def seconds(*arguments):
    start = time.perf_counter()
    verdict = hdc.prove(*arguments)
    str(verdict)
    return time.perf_counter() - start, verdict.status


def large_claims():
    names, record = [f"x{k}" for k in range(101)], [f"k{j} * v{j}" for j in range(1000)]
    bound_record = " + ".join(f"{pair} * z" for pair in record[::-1])
    for model in ("MAP", "HRR", "VTB"):
        yield "1,000 pairs, bound", f"({' + '.join(record)}) * z == {bound_record}", model
    yield "1,000 pairs, queried", f"unbind({' + '.join(record)}, k0) == v0", "HRR"
    yield "`x**50`", "x**50 == x**20 * x**30", "HRR"
    for model in ("MAP", "HRR"):
        claim = f"path({', '.join(names[:100])}) == path({', '.join(names[99::-1])})"
        yield "path of 100, reversed", claim, model
    for n in (100, 101):
        bound = ", ".join(f"z * {name}" for name in names[:n])
        yield f"majority of {n}", f"z * bundle({', '.join(names[:n])}) == bundle({bound})", "BSC"
    chain = functools.reduce(lambda right, name: f"{name} * ({right})", names[29::-1])
    for model in ("TVTB", "VTB"):
        yield "chain of 30", f"{' * '.join(names[:30])} == {chain}", model
    sums = [f"({name} + y{name})" for name in names[:30]]
    for model in ("MAP-C", "HRR"):
        yield "product of 30 sums", f"{' * '.join(sums)} == {' * '.join(sums[::-1])}", model


def main():
    ours, theirs = [], []
    for _ in range(3):
        theirs.append(z3_associativity())
        ours.append(interleaved({0: lambda: hdc.prove(ASSOCIATIVITY, "HRR")}, 50)[0])
    heading("HRR associativity", "Time", "Ratio")
    print(f"| hdcalgebra, every `d` | {min(ours) * 1e3:.2f} ms | 1 |")
    print(f"| Z3, `d = 64` | {min(theirs):.2f} s | {min(theirs) / min(ours):,.0f} |")

    cases = tomllib.loads(CASES.read_text())["case"]
    claims = [
        (c["claim"], m, c.get("let"))
        for c in cases
        for m in (*c.get("holds", ()), *c.get("fails", ()))
    ]
    times = sorted(
        interleaved({k: functools.partial(hdc.prove, *c) for k, c in enumerate(claims)}, 3).values()
    )
    heading("Sample claims", "Median", "Slowest")
    print(f"| {len(times)} | {statistics.median(times) * 1e3:.1f} ms | {times[-1] * 1e3:.0f} ms |")

    commands = {
        '`python -c "import sympy"`': [sys.executable, "-c", "import sympy"],
        "`prove`, a proof in HRR": [*COMMAND, ASSOCIATIVITY, "--model", "HRR"],
        "`prove`, all seven models": [*COMMAND, ASSOCIATIVITY],
    }
    run = functools.partial(subprocess.run, capture_output=True)
    cold = interleaved({name: functools.partial(run, words) for name, words in commands.items()})
    heading("Cold start", "Time", "Ratio")
    for name, taken in cold.items():
        print(f"| {name} | {taken:.2f} s | {taken / min(cold.values()):.2f} |")

    heading("Large claim, with its steps", "Model", "Verdict", "Time")
    for name, claim, model in large_claims():
        taken, status = seconds(claim, model)
        print(f"| {name} | {model} | {status} | {taken:.2f} s |")


if __name__ == "__main__":
    main()
