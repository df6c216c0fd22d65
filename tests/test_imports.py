import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import hdcalgebra", "sympy numpy jax"),
        ("import hdcalgebra as h; assert h.prove('x * y == y * x', 'HRR')", "jax z3 numpy"),
        ("import hdcalgebra as h; assert not h.prove('x * y == y * x', 'VTB')", "jax z3"),
    ],
)
def test_only_what_is_needed_is_loaded(code, absent):
    program = f"{code}; import sys; print(*set({absent.split()}) & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr
