"""Exercises whose answer is a number."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hdcalgebra.course.exercise import Exercise
from hdcalgebra.course.feedback import Feedback
from hdcalgebra.course.setting import text_of
from hdcalgebra.errors import InputError
from hdcalgebra.language import elaborate
from hdcalgebra.reference import evaluate


@dataclass(frozen=True, eq=False)
class Number(Exercise):
    """Give a number. `objection` says what is wrong with one, and returns nothing if it passes.

    `mistakes` maps typical wrong numbers, matched within 2% unless `whole`, to advice.
    """

    objection: Callable[[float], str | None]
    whole: bool = field(default=False, kw_only=True)

    wanted = "a number"

    def plain(self, answer: Any) -> float:
        value = answer
        if getattr(answer, "shape", None) == ():
            value = np.asarray(answer).item()
        problem = elaborate(text_of(value), "MAP")
        if problem.kinds or len(problem.sides) != 1 or problem.sides[0].is_vector:
            raise InputError(f"{problem.text!r} is not a number.")
        number = float(evaluate(problem.sides[0], problem, {}, 1))
        if not math.isfinite(number) or (self.whole and number % 1):
            raise InputError(
                f"{problem.text} is not a {'whole' if self.whole else 'finite'} number."
            )
        return int(number) if self.whole else number

    def judge(self, answer: float) -> Feedback:
        objection = self.objection(answer)
        if not objection:
            return Feedback("correct")
        slack = 0 if self.whole else 0.02
        near = (a for m, a in self.mistakes.items() if math.isclose(m, answer, rel_tol=slack))
        return Feedback("wrong", objection, advice=next(near, ""))
