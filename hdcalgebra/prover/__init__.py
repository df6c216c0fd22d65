"""Searches for proofs and counterexamples. The checker has the last word on a proof."""

from hdcalgebra.prover.deciding import confirms, decide, prove
from hdcalgebra.prover.replaying import Rejected, verify
from hdcalgebra.prover.verdict import Verdict

__all__ = ["Rejected", "Verdict", "confirms", "decide", "prove", "verify"]
