"""The stored form of a proof, and the one way to a `Theorem`."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from hdcalgebra.checker.polynomials import NotProved, require
from hdcalgebra.checker.proofs import Proof, check
from hdcalgebra.errors import InputError
from hdcalgebra.language import Problem, elaborate
from hdcalgebra.models import Model

FORMAT, VERSION = "hdcalgebra-certificate", 1
_FIELDS: dict[str, Any] = {
    "format": str,
    "version": int,
    "claim": str,
    "model": str,
    "definition": str,
    "let": dict,
    "given": str | None,
    "exactly_when": str | None,
    "steps": list,
    "hints": dict,
    "checksum": str,
}


@dataclass(frozen=True)
class Theorem:
    """A claim with its proof. It cannot be made unless the proof checks."""

    problem: Problem
    proof: Proof

    def __post_init__(self) -> None:
        check(self.problem, self.proof)

    @property
    def certificate(self) -> dict[str, Any]:
        problem = self.problem
        content = {
            "format": FORMAT,
            "version": VERSION,
            "claim": problem.text,
            "model": problem.model.name,
            "definition": fingerprint(problem.model),
            "let": dict(problem.let),
            "given": problem.given_text,
            "exactly_when": problem.exactly_when_text,
            "steps": self.proof.steps,
            "hints": dict(sorted(self.proof.hints.items())),
        }
        stored: dict[str, Any] = json.loads(json.dumps(content))
        return stored | {"checksum": checksum(stored)}


def checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:32]


def fingerprint(model: Model) -> str:
    """A name for what a model's definition says."""
    rules = [
        [
            [str(p.coefficient), list(map(str, p.bound))]
            + [
                [e.operand, e.conjugate, [[*f.coefficients, f.offset] for f in e.index]]
                for e in p.entries
            ]
            + [[str(size), *f.coefficients, f.offset] for size, f in p.deltas]
            for p in rule
        ]
        for rule in model.rules
    ]
    draw = [type(model.draw).__name__, *map(str, vars(model.draw).values())]
    return checksum([list(map(str, model.shape)), draw, rules])[:16]


def replay(certificate: Any, model_named: Callable[[str], Model]) -> Theorem:
    """The theorem that a certificate proves."""
    if not isinstance(certificate, Mapping) or certificate.get("format") != FORMAT:
        raise InputError(f'This is not a certificate: it lacks "format": "{FORMAT}".')
    if certificate.get("version") != VERSION:
        raise InputError(
            f"The certificate has version {str(certificate.get('version'))[:20]}, and this "
            f"release reads version {VERSION}. A later release of hdcalgebra may read it."
        )
    require(set(certificate) == set(_FIELDS), "a field was added or removed")
    require(
        all(isinstance(certificate[k], kind) for k, kind in _FIELDS.items()), "a field is damaged"
    )
    content = {key: value for key, value in certificate.items() if key != "checksum"}
    require(checksum(content) == certificate["checksum"], "it was altered: the checksum differs")
    model = model_named(content["model"])
    if fingerprint(model) != content["definition"]:
        raise NotProved(f"it was made for another definition of {model}")
    texts = (content[key] for key in ("let", "given", "exactly_when"))
    problem = elaborate(content["claim"], model, *texts)
    return Theorem(problem, Proof(content["steps"], content["hints"]))
