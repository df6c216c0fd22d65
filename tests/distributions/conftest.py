import jax
import pytest


@pytest.fixture
def quick_compilation():
    """Unoptimised machine code, for tests of small arrays that do not measure rounding."""
    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)
