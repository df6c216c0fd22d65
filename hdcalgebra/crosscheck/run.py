"""Decides each law in each model, and has the verdict tested."""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module

from hdcalgebra.crosscheck.evidence import Disagreement, Effort, Evidence
from hdcalgebra.crosscheck.report import Cell, CheckReport
from hdcalgebra.errors import Error, InputError
from hdcalgebra.lawbook import Case, cases, read_laws
from hdcalgebra.lawbook.pairing import Models
from hdcalgebra.lawbook.reader import PathLike
from hdcalgebra.prover import Verdict, decide

MOST_ON_JAX = 50  # verdicts in a run for which XLA compiles at every dimension
THOROUGH_EXAMPLES = 40

Progress = Callable[[int, int], object]


def check(
    paths: PathLike | Iterable[PathLike] = (),
    models: Models = (),
    *,
    symbolic: bool = False,
    thorough: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> CheckReport:
    """Decide the laws in some files or folders, by default the catalogue, and test the verdicts.

    `models` replaces the models that each law lists. `symbolic` skips the tests, and `thorough`
    runs more of them, all under `jax.jit`. `progress(done, total)` is called after each verdict.
    """
    found = cases(read_laws(paths), models)
    return check_cases(found, symbolic=symbolic, thorough=thorough, seed=seed, progress=progress)


def check_cases(
    found: Sequence[Case],
    *,
    symbolic: bool = False,
    thorough: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> CheckReport:
    """`check`, for laws that are already paired with models."""
    if not isinstance(seed, int) or seed < 0:
        raise InputError(f"The seed must be an integer from 0, not {seed!r}.")
    if symbolic and thorough:
        raise InputError("A symbolic check runs no tests, so it cannot also be thorough.")
    effort = Effort(seed, all_on_jax=len(found) <= MOST_ON_JAX)
    if thorough:
        effort = Effort(seed, THOROUGH_EXAMPLES, jit=True)
    cells = []
    for done, case in enumerate(found, 1):
        if (verdict := _decide(case)) is not None:
            evidence = None if symbolic else _test(case, verdict, effort)
            cells.append(Cell(case.law, case.model, case.expected, verdict, evidence))
        if progress:
            progress(done, len(found))
    if not cells:
        raise InputError("None of these laws has a meaning in the chosen models.")
    return CheckReport(tuple(cells))


def _decide(case: Case) -> Verdict | None:
    """The verdict, or None if the law has none in a model that it does not list."""
    try:
        return decide(case.problem)
    except Error as error:
        if case.expected is None:
            return None
        raise type(error)(case.law.located(f"in {case.model}: {error}")) from None


def _test(case: Case, verdict: Verdict, effort: Effort) -> Evidence:
    # Loaded here, since a symbolic check needs neither JAX nor Hypothesis.
    tests = "statistics" if case.problem.is_statistical else "identities"
    compare = import_module(f"{__package__}.{tests}").compare
    try:
        evidence: Evidence = compare(case.problem, verdict, effort)
    except Disagreement as error:
        return Evidence("disagrees", note=str(error))
    except Error as error:
        return Evidence("untested", note=str(error))
    return evidence
