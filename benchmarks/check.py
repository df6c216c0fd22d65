"""How long `hdcalgebra check` takes from a cold start: `python -m benchmarks.check`.

No peer does this job, so the figures stand against the goals for two cores: a minute and 2 GB for
the catalogue, 10 s with --symbolic, and time in proportion to the number of laws.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.timing import HDCALGEBRA, heading

COMMAND = [*HDCALGEBRA, "check", "--json"]
BYTES_IN_MAXRSS = 1 if sys.platform == "darwin" else 1024
# Each law gets its own numbers, so that no two share a proof.
KINDS = [
    ("permute(x, {n}) * y == permute(x * y, {n})", "holds", "HRR"),
    ("x * (y + {n} * z) == x * y + {n} * (x * z)", "holds", "VTB"),
    ("permute(x * y, {n}) == permute(x, {n}) * permute(y, {n})", "holds", "BSC"),
    ("unbind(x * y, y) == {n} * x", "fails", "MAP-C"),
]


def law_file(folder, count):
    path = Path(folder, f"{count}.toml")
    with path.open("w") as file:
        for n in range(count):
            claim, key, model = KINDS[n % len(KINDS)]
            file.write(f'[law_{n}]\nclaim = "{claim.format(n=n + 1)}"\n{key} = ["{model}"]\n')
    return str(path)


def row(name, arguments, goal=""):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(COMMAND + arguments, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"hdcalgebra check {' '.join(arguments)} failed.")
        output.seek(0)
        verdicts = len(json.load(output)["results"])
    print(
        f"| {name} | {verdicts:,} | {seconds:.1f} | {usage.ru_utime + usage.ru_stime:.1f} | "
        f"{1000 * seconds / verdicts:.1f} | {usage.ru_maxrss * BYTES_IN_MAXRSS / 1e9:.2f} | "
        f"{goal} |"
    )


def main():
    heading("Check", "Verdicts", "Time (s)", "CPU (s)", "Each (ms)", "Peak memory (GB)", "Goal")
    row("The catalogue", [], "60 s, 2 GB")
    row("The catalogue, `--symbolic`", ["--symbolic"], "10 s")
    with tempfile.TemporaryDirectory() as folder:
        for count in (1000, 10_000):
            arguments = [law_file(folder, count), "--symbolic"]
            row(f"{count:,} laws, `--symbolic`", arguments, "in proportion")
        for count in (4, 100, 1000):
            row(f"{count:,} laws", [law_file(folder, count)], "in proportion")


if __name__ == "__main__":
    main()
