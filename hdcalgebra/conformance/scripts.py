"""A script that repeats one trial with nothing but NumPy and the audited code."""

import re
from typing import Any

from hdcalgebra.conformance.expressions import Call, Lambda, Named
from hdcalgebra.conformance.sources import Sources
from hdcalgebra.text import printable

_ENDING = """\
print("actual:  ", actual)
print("expected:", expected)
assert holds
"""


def script(trial: Call, heading: str) -> str:
    """Source that fails, by an assertion or the code's own exception, while the fault is there."""
    sources = Sources(reserved=("holds", "actual", "expected", "print"))
    lines: list[str] = []

    def text(expression: Any) -> str:
        if isinstance(expression, list):
            return f"[{', '.join(map(text, expression))}]"
        if isinstance(expression, Call):
            return f"{text(expression.function)}({', '.join(map(text, expression.arguments))})"
        if isinstance(expression, Lambda):
            names = [sources.claim(part.name, part)[0] for part in expression.parameters]
            return f"lambda {', '.join(names)}: {text(expression.body)}"
        if not isinstance(expression, Named):
            return sources.refer(expression)
        name, is_new = sources.claim(expression.name, expression)
        if is_new:
            lines.append(f"{name} = {text(expression.definition)}")
        return name

    lines.append(f"holds, actual, expected = {text(trial)}")
    comment = "\n".join(f"# {line}" for line in printable(heading).splitlines())
    paths = [f"import sys; sys.path.append({folder!r})" for folder in sorted(sources.folders)]
    imports = sorted(sources.imports, key=lambda line: (line.startswith("from"), line))
    sections = ([comment, *paths, *imports], sources.blocks, [*lines, _ENDING])
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join("\n".join(section) for section in sections))
