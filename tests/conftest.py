import pytest


@pytest.fixture(scope="module")
def quick_compilation():
    """Unoptimised machine code, for tests of small arrays that do not measure rounding."""
    import jax

    before = jax.config.read("jax_disable_most_optimizations")
    jax.config.update("jax_disable_most_optimizations", True)
    yield
    jax.config.update("jax_disable_most_optimizations", before)
