"""Exercises that ask for an encoder which meets a specification."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hdcalgebra.course.exercise import Blank, is_blank
from hdcalgebra.course.feedback import Feedback
from hdcalgebra.course.setting import (
    InModel,
    counterexample_of,
    only_names,
    text_of,
    tree_of,
    undecided,
)
from hdcalgebra.errors import Error, InputError, Undefined
from hdcalgebra.language import Node, node, show, substitute, walk
from hdcalgebra.language.functions import vectors


@dataclass(frozen=True, eq=False)
class Encoder(InModel):
    """Design a term of some `inputs`, which the specification calls `f`.

    `holds` and `fails` map claims about `f` to what they ask for, in words that follow "It must".
    The answer may also use the vectors named in `keys`, and any permutation.
    """

    inputs: str
    holds: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    fails: Mapping[str, str] = field(default_factory=dict, kw_only=True)
    keys: str = field(default="", kw_only=True)

    wanted = "a term of the inputs, from a function or in quotes"

    def __post_init__(self) -> None:
        if not self.holds and not self.fails:
            raise InputError("An Encoder needs a specification: claims under holds or fails.")
        for claim in (*self.holds, *self.fails):
            if tree_of(claim).op != "==":
                raise InputError(f"A specification is an equality, and {claim!r} is not.")
            self.meaning(show(self._apply(tree_of(claim), tree_of(self.names[0]))))

    @cached_property
    def names(self) -> Sequence[str]:
        return self.inputs.replace(",", " ").split()

    def plain(self, answer: Any) -> str:
        if inspect.isroutine(answer):
            try:
                answer = answer(*map(vectors, self.names))
            except Error:
                raise
            except Exception as error:
                raise InputError(
                    f"Calling it on the symbolic vectors {', '.join(self.names)} failed: "
                    f"{type(error).__name__}: {error}"
                ) from None
            if is_blank(answer):
                raise Blank
        return text_of(answer)

    def judge(self, answer: str) -> Feedback:
        body = tree_of(answer)
        permutations = {part.value for part in walk(body) if part.op == "by"}
        only_names(body, {*self.names, *self.keys.replace(",", " ").split(), *permutations})
        sides = self.meaning(answer).sides
        if len(sides) != 1 or not sides[0].is_vector:
            raise InputError("An encoder gives one vector.")
        open_verdict = None
        for status, specification in (("proved", self.holds), ("refuted", self.fails)):
            for claim, purpose in specification.items():
                written = tree_of(claim)
                left, right = self._apply(written, body).args
                try:
                    verdict = self.decide(left, right)
                except Undefined as cause:
                    return Feedback("wrong", f"It must {purpose}.", f"{claim}\n{cause}")
                if verdict.status == "unknown":
                    open_verdict = verdict
                elif verdict.status != status:
                    evidence = (
                        f"For all vectors, {claim}:\n  {show(left)} == {show(right)}"
                        if verdict
                        else counterexample_of(verdict, *written.args)
                    )
                    defined = f"f({', '.join(self.names)}) = {show(body)}"
                    message = f"It must {purpose}, and `{defined}` does not."
                    return Feedback("wrong", message, evidence, self.advice_on(body))
        if open_verdict is not None:
            return undecided(open_verdict)
        purposes = dict.fromkeys([*self.holds.values(), *self.fails.values()])
        listed = "".join(f"\n- {purpose}" for purpose in purposes)
        return Feedback("correct", f"`{show(body)}` is shown to:{listed}")

    def _apply(self, tree: Node, body: Node) -> Node:
        """A written tree with each `f(...)` replaced by the encoder's term."""
        args = [self._apply(arg, body) for arg in tree.args]
        if tree.op != "call" or tree.value != "f":
            return tree.with_args(args)
        if len(args) != len(self.names):
            raise InputError(f"f takes {len(self.names)} inputs, not {len(args)}.")
        inputs = (node("name", value=name) for name in self.names)
        return substitute(body, dict(zip(inputs, args, strict=True)))
