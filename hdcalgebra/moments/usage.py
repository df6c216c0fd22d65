"""Which random vectors a problem reads in only one way, so that a simpler draw can stand in."""

from collections import defaultdict
from collections.abc import Sequence

from hdcalgebra.language import Node, Problem, literal_integer, walk
from hdcalgebra.models import Normal


class Usage:
    """It knows only the terms as written, and not the instances of a range that is written out."""

    def __init__(self, problem: Problem, roots: Sequence[Node]) -> None:
        self.parents: dict[Node, set[Node]] = defaultdict(set)
        self.members: dict[str, list[Node]] = defaultdict(list)
        for term in walk(*roots):
            for arg in term.args:
                self.parents[arg].add(term)
            if term.op == "member":
                self.members[term.value].append(term)
        # The families whose members cannot be told apart by their written subscripts.
        self.indexed = {
            name
            for name, members in self.members.items()
            if problem.kinds[name] == "gaussian"
            or any(literal_integer(member.args[0]) is None for member in members)
        }
        # Those among them that are normal, and of which only the direction is read.
        self.directions = {
            name
            for name in self.indexed
            if isinstance(problem.draw_of(name), Normal)
            and all(
                parent.op in ("normalize", "cos")
                for member in self.members[name]
                for parent in self.parents[member]
            )
        }

    def is_only_in(self, part: Node, whole: Node) -> bool:
        """Whether `part` is an argument of `whole` and of nothing else."""
        return self.parents[part] == {whole}

    def is_direction(self, term: Node) -> bool:
        """Whether a term is a vector that is drawn from the unit sphere."""
        if term.op == "normalize":
            return self.is_direction(term.args[0])
        return term.op == "member" and term.value in self.directions
