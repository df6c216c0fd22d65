"""A report as a page of the manual: results by library and version, and each finding's script."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import indent

from hdcalgebra.conformance.adapters import library_of, version
from hdcalgebra.conformance.report import Finding, Report
from hdcalgebra.text import printable

_INTRODUCTION = """\
# Audit results

`hdcalgebra audit LIBRARY... --page FILE` writes this page.

A finding is a difference between what a function returned and what a model's definition, a general
check or the library's own documentation calls for. Some are faults and some are design choices
with a cost; the audit cannot tell which. The conventions that an adapter declares are not findings.
A check that passes has been tested, not proved. Each script needs only NumPy and the library, and
ends in an error for as long as the difference is there.
"""


def results_page(report: Report) -> str:
    lines = [_INTRODUCTION]
    for library, group in groupby(report.subjects, library_of):
        subjects = list(group)
        lines += [f"## {library} {version(library)}" if library else "## Implementations", ""]
        lines += ["| Audited | Binds as | Checks | Findings |", "|---|---|---|---|"]
        findings = [finding for finding in report.findings if finding.subject in subjects]
        for subject in subjects:
            checks = ", ".join(finding.check for finding in findings if finding.subject == subject)
            cells = (subject, report.bindings.get(subject, ""), report.tally(subject), checks)
            lines.append(f"| {' | '.join(map(_text, cells))} |")
        lines += ["", *_findings(report, findings)]
    return "\n".join(lines)


def _findings(report: Report, findings: list[Finding]) -> Iterator[str]:
    """Each finding, shown once for all the dtypes and options of one model."""
    alike: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        model = finding.subject.split()[:2] if library_of(finding.subject) else [finding.subject]
        alike.setdefault((*model, finding.check, finding.message), []).append(finding)
    for first, *others in alike.values():
        yield f"### {_text(first.subject)}: {_text(first.check)}\n"
        yield indent(report.describe(first), "    ") + "\n"
        if others:
            yield f"The same check fails for {', '.join(_text(f.subject) for f in others)}.\n"
        fence = "`" * max(3, 1 + max(map(len, re.findall("`*", first.script))))
        yield f"<details><summary>Script</summary>\n\n{fence}py\n{first.script}{fence}\n"
        yield "</details>\n"


def _text(text: str) -> str:
    """Text that stays text in Markdown."""
    return re.sub(
        r"[\\`*<>\[\]|&$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(" ".join(text.split()))
    )
