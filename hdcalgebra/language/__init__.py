"""The claim language: text and Python terms become one typed tree that every engine reads."""

from hdcalgebra.language.elaboration import elaborate
from hdcalgebra.language.nodes import Node, literal_integer, node, number, substitute, unroll, walk
from hdcalgebra.language.printing import latex, show
from hdcalgebra.language.problem import Problem, unfold
from hdcalgebra.language.terms import Claim, Statement, Term, parse

__all__ = [
    "Claim",
    "Node",
    "Problem",
    "Statement",
    "Term",
    "elaborate",
    "latex",
    "literal_integer",
    "node",
    "number",
    "parse",
    "show",
    "substitute",
    "unfold",
    "unroll",
    "walk",
]
