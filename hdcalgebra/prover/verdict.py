"""The answer to a claim, and the ways in which it is shown."""

import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import sympy

from hdcalgebra.checker import Theorem
from hdcalgebra.language import Problem
from hdcalgebra.language.printing import latex_name
from hdcalgebra.text import escaped, printable

if TYPE_CHECKING:
    from hdcalgebra.prover.formulas import Line

_WIDTH, _LONGEST_CLAIM, _MOST_ENTRIES, _MOST_NAMES = 100, 600, 64, 24


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """`proved`, `refuted` or `unknown`. Only `proved` is true, and it needs a checked theorem.

    A counterexample has `d` and every free name, and `left` and `right` are the sides' values
    there. Numbers are Python's integers or else SymPy's exact ones.
    """

    status: Literal["proved", "refuted", "unknown"]
    problem: Problem
    counterexample: Mapping[str, Any] | None = None
    left: Any = None
    right: Any = None
    reason: str = ""
    theorem: Theorem | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if (self.status == "proved") != (getattr(self.theorem, "problem", None) is self.problem):
            raise ValueError("A verdict is proved just when it holds a theorem of its claim.")

    def __bool__(self) -> bool:
        return self.status == "proved"

    @property
    def claim(self) -> str:
        return self.problem.text

    @property
    def model(self) -> str:
        return self.problem.model.name

    @property
    def certificate(self) -> dict[str, Any] | None:
        """The proof as plain data for JSON, which `verify` replays."""
        return self.theorem.certificate if self.theorem else None

    @property
    def statement(self) -> str:
        """The claim on one line, with its declarations and conditions."""
        problem = self.problem
        parts = [_clipped(self.claim), *(f"with {n} {kind}" for n, kind in problem.let.items())][:9]
        conditions = {"given": problem.given_text, "exactly when": problem.exactly_when_text}
        parts += [f"{words} {_clipped(text)}" for words, text in conditions.items() if text]
        return ", ".join(parts)

    @property
    def assumptions(self) -> tuple[str, ...]:
        """What a proof takes for granted."""
        from hdcalgebra.prover.narration import assumptions

        return tuple(line.text for line in assumptions(self.problem)) if self else ()

    @property
    def steps(self) -> tuple[str, ...]:
        """The derivation, in plain text."""
        return tuple(line.text for line in self._lines)

    @cached_property
    def _lines(self) -> list["Line"]:
        from hdcalgebra.prover.narration import derivation

        return derivation(self.theorem) if self.theorem else []

    def text(self, steps: bool = True) -> str:
        """The verdict for a terminal."""
        lines = [f"{self.status} in {self.model}: {self.statement}"]
        if self and steps:
            lines += [
                _wrapped(text, "  Assumes: " if not k else "")
                for k, text in enumerate(self.assumptions)
            ]
            lines += [_wrapped(text, f"{k:>3}. ") for k, text in enumerate(self.steps, 1)]
        if self.counterexample is not None:
            values = [f"{name} = {_shown(value)}" for name, value in self._named().items()]
            sides = [f"left  = {_shown(self.left)}", f"right = {_shown(self.right)}"]
            more = ["..."] * (len(self.counterexample) > _MOST_NAMES)
            lines += [f"  {line}" for line in (*values, *more, *sides)]
        lines += [_wrapped(self._explanation, "  ")] * bool(self._explanation)
        return printable("\n".join(lines))

    def markdown(self) -> str:
        """The verdict in Markdown, with its mathematics in LaTeX."""
        from hdcalgebra.prover.narration import assumptions

        problem = self.problem
        code = " ".join(self.statement.replace("`", "").split())
        parts = [f"**{self.status.capitalize()}** in {escaped(self.model)}: `{printable(code)}`"]
        if len(self.claim) <= _LONGEST_CLAIM:
            parts.append(f"$${problem.latex()}$$")
        if self:
            parts += ["Assumes:", "\n".join(f"- {line.markdown}" for line in assumptions(problem))]
            parts += [f"**{k}.** {line.markdown}" for k, line in enumerate(self._lines, 1)]
        if self.counterexample is not None:
            values = (
                f"${latex_name(n)} = {_typeset(value)}$" for n, value in self._named().items()
            )
            more = ", ..." * (len(self.counterexample) > _MOST_NAMES)
            parts.append(f"At {', '.join(values)}{more}:")
            sides = {"left": self.left, "right": self.right}
            parts.append("\n".join(f"- the {s} side is ${_typeset(v)}$" for s, v in sides.items()))
        return "\n\n".join(filter(None, [*parts, escaped(self._explanation)]))

    def to_json(self) -> dict[str, Any]:
        """Plain data. A number that is not an integer is a string, such as "1/2" or "sqrt(2)"."""
        problem = self.problem
        return {
            "status": self.status,
            "claim": self.claim,
            "model": self.model,
            "let": dict(problem.let),
            "given": problem.given_text,
            "exactly_when": problem.exactly_when_text,
            "assumptions": list(self.assumptions),
            "steps": list(self.steps),
            "certificate": self.certificate,
            **self.outcome_json(),
        }

    def outcome_json(self) -> dict[str, Any]:
        """The part of `to_json` that needs no derivation."""
        parts = ("status", "counterexample", "left", "right", "reason")
        return {part: _jsonable(getattr(self, part)) for part in parts}

    @property
    def _explanation(self) -> str:
        if self.status == "refuted" and self.problem.exactly_when and self.left == self.right:
            condition = _clipped(self.problem.exactly_when_text or "")
            return f"{self.reason} Yet {condition} is false.".strip()
        return self.reason

    def _named(self) -> dict[str, Any]:
        return dict(list((self.counterexample or {}).items())[:_MOST_NAMES])

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


def _clipped(text: str) -> str:
    text = re.sub(r"\s+", " ", text)
    half = _LONGEST_CLAIM // 4
    return text if len(text) <= _LONGEST_CLAIM else f"{text[:half]} ... {text[-half:]}"


def _wrapped(text: str, label: str) -> str:
    """Words filled to the width. A formula keeps the line that it stands on."""
    label = label or " " * len("  Assumes: ")
    words, *formulas = text.split("\n")
    indent = " " * len(label)
    filled = textwrap.fill(
        words,
        _WIDTH,
        initial_indent=label,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join([filled, *(f"{indent}  {formula}" for formula in formulas)])


def _shown(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    entries = [*map(_shown, value[:_MOST_ENTRIES]), *["..."] * (len(value) > _MOST_ENTRIES)]
    return f"[{', '.join(entries)}]"


def _typeset(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(sympy.latex(value))
    entries = [*map(_typeset, value[:_MOST_ENTRIES]), *[r"\dots"] * (len(value) > _MOST_ENTRIES)]
    return rf"\left[{', '.join(entries)}\right]"


def _jsonable(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {name: _jsonable(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(part) for part in value]
    if isinstance(value, sympy.Integer):
        return int(value)
    return value if value is None or isinstance(value, int | str) else str(value)
