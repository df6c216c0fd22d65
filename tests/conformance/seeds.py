"""Right implementations give no finding, on any seed.

    python -m tests.conformance.seeds [FIRST_SEED [COUNT]]

The default is 100 seeds. Each takes every textbook model, every generated kernel and a fifth of
the conventions.
"""

import sys

import hdcalgebra as hdc
from tests.conformance.correct import ADDED, BUILT_IN, own_moments, textbooks, variants


def main(first=0, count=100):
    always = [*textbooks(), *map(hdc.get_model, (*BUILT_IN, *ADDED)), *own_moments()]
    others, findings = list(variants()), 0
    for seed in range(first, first + count):
        report = hdc.audit([*always, *others[seed % 5 :: 5]], seed=seed)
        findings += len(report.findings)
        print(f"seed {seed}: {len(report.results)} checks", *report.findings, sep="\n", flush=True)
    print(f"{findings} findings over {count} seeds")
    return int(findings > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
