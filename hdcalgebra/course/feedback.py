"""What a student is told about an answer."""

import textwrap
from dataclasses import dataclass
from typing import Any, Literal, get_args

from hdcalgebra.text import printable

Status = Literal["correct", "wrong", "unfinished", "unknown", "unreadable", "blank"]

RECORD_KEY, RECORD_VERSION = "hdcalgebra", 1
SIGNS: dict[Status, str] = dict(zip(get_args(Status), "✓✗◐?✎○", strict=True))
_HEADINGS: dict[Status, str] = {
    "correct": "Correct.",
    "wrong": "Not yet.",
    "unfinished": "True, but not finished.",
    "unknown": "Undecided, so not marked wrong.",
    "unreadable": "That could not be read as an answer.",
    "blank": "Not answered yet.",
}


@dataclass(frozen=True, repr=False)
class Feedback:
    """The outcome of one check. Only a correct answer is truthy.

    `message`, `advice` and `hint` are Markdown. `evidence` is shown verbatim, so it may quote what
    the student typed. `answer` is the answer in JSON's types, which a grader checks again.
    """

    status: Status
    message: str = ""
    evidence: str = ""
    advice: str = ""
    hint: str = ""
    exercise: str = ""
    answer: Any = None

    def __bool__(self) -> bool:
        return self.status == "correct"

    def _paragraphs(self, strong: str) -> list[str]:
        heading = f"{SIGNS[self.status]} {_HEADINGS[self.status]}"
        parts = [
            f"{strong}{heading}{strong} {self.message}".strip(),
            textwrap.indent(printable(self.evidence), "    "),
            self.advice,
            self.hint and f"{strong}Hint:{strong} {self.hint}",
        ]
        return [part for part in parts if part]

    def __repr__(self) -> str:
        return "\n".join(self._paragraphs(""))

    def markdown(self) -> str:
        """The feedback as a block quote."""
        return textwrap.indent("\n\n".join(self._paragraphs("**")), "> ", lambda _: True)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        record = {"version": RECORD_VERSION, "exercise": self.exercise, "answer": self.answer}
        return {"text/markdown": self.markdown(), "text/plain": repr(self)}, {RECORD_KEY: record}
