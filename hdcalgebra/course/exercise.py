"""What every kind of exercise shares, and the sheet that names them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from hdcalgebra.course.feedback import Feedback
from hdcalgebra.errors import Error, InputError, TooLarge, Unsupported, suggestion


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise(ABC):
    """A question that the engine judges. It stores no answer.

    `hint` follows a failed attempt and `why` a correct one. `mistakes` maps typical wrong answers
    to advice; each kind says how it matches them.
    """

    hint: str = ""
    why: str = ""
    mistakes: Mapping[Any, str] = field(default_factory=dict)

    wanted: ClassVar[str]  # what an answer looks like

    @abstractmethod
    def plain(self, answer: Any) -> Any:
        """The answer in JSON's types. A plain answer is returned unchanged."""

    @abstractmethod
    def judge(self, answer: Any) -> Feedback:
        """The feedback on a plain answer."""

    def check(self, answer: Any = ...) -> Feedback:
        """Judge an answer. A blank, unreadable or undecidable one gets feedback, not an error."""
        plain = None
        try:
            if is_blank(answer):
                raise Blank
            plain = self.plain(answer)
            feedback = self.judge(plain)
        except Blank:
            return Feedback("blank", f"Replace `...` with {self.wanted}.")
        except (TooLarge, Unsupported) as limit:
            feedback = Feedback("unknown", "Try a simpler form.", str(limit))
        except Error as error:
            feedback = Feedback("unreadable", f"Give {self.wanted}.", str(error))
        if feedback:
            return replace(feedback, answer=plain, advice=self.why)
        helps = feedback.status in ("wrong", "unfinished")
        return replace(feedback, answer=plain, hint=self.hint if helps else "")


class Blank(Exception):
    """The answer is still the template's `...`."""


def is_blank(answer: Any) -> bool:
    """Whether an answer is missing, or still holds a `...` where a part of it belongs."""
    parts = answer.values() if isinstance(answer, Mapping) else answer
    if isinstance(answer, Mapping | list | tuple | set):
        return any(part is ... for part in parts)
    return answer is ... or answer is None or (isinstance(answer, str) and not answer.strip(". "))


@dataclass(frozen=True)
class Sheet:
    """Exercises by name. Students call `check`, and `hdcalgebra grade` finds those calls."""

    exercises: Mapping[str, Exercise]

    def __post_init__(self) -> None:
        for name, exercise in self.exercises.items():
            if not isinstance(name, str) or not isinstance(exercise, Exercise):
                raise InputError(f"A sheet maps names to exercises, and {name!r} does not.")

    def check(self, name: str, answer: Any = ...) -> Feedback:
        """Judge the answer to the exercise of this name."""
        if not isinstance(name, str) or name not in self.exercises:
            advice = suggestion(str(name), self.exercises)
            return Feedback("unreadable", evidence=f"There is no exercise {name!r}.{advice}")
        return replace(self.exercises[name].check(answer), exercise=name)
