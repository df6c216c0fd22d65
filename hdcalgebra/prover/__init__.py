"""Searches for proofs and counterexamples. Nothing here is trusted: the checker has the last word."""

from hdcalgebra.prover.deciding import confirms, decide, prove
from hdcalgebra.prover.replaying import Rejected, verify
from hdcalgebra.prover.verdict import Verdict

__all__ = ["Rejected", "Verdict", "confirms", "decide", "prove", "verify"]
