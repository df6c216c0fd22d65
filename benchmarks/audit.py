"""How long audits take: `python -m benchmarks.audit [LIBRARY...]`.

No peer does this job, so the figures stand against the goals: 2 s for a NumPy model, and 60 s for
a library from a cold start. All six libraries take about three minutes.
"""

import subprocess
import sys
import time
from functools import partial

import hdcalgebra as hdc
from benchmarks.timing import HDCALGEBRA, heading, interleaved
from hdcalgebra.conformance.adapters import LIBRARIES
from tests.conformance.correct import BUILT_IN, textbook

COMMAND = [*HDCALGEBRA, "audit"]


def main(libraries):
    audits = {model: partial(hdc.audit, textbook(model)) for model in BUILT_IN}
    first, again = interleaved(audits, rounds=1), interleaved(audits, rounds=3)
    heading("Audit", "First run (s)", "Again (s)", "Goal (s)")
    for model in BUILT_IN:
        print(f"| {model} on NumPy | {first[model]:.2f} | {again[model]:.2f} | 2 |")
    for library in libraries:
        start = time.perf_counter()
        done = subprocess.run([*COMMAND, library], capture_output=True, text=True)
        if not done.stdout:
            sys.exit(done.stderr)
        print(f"| `hdcalgebra audit {library}` | {time.perf_counter() - start:.1f} | | 60 |")


if __name__ == "__main__":
    main(sys.argv[1:] or LIBRARIES)
