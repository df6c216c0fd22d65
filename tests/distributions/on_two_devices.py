"""Run with two devices: sharded kernels must give what one device gives."""

import jax
import numpy as np
from jax.sharding import AxisType, NamedSharding

from hdcalgebra import kernels
from hdcalgebra.kernels import DirichletHV, GaussianHV


def by_row(x):
    bound = kernels.bind_gaussian(x, kernels.permute_gaussian(x))
    return kernels.kl_gaussian(bound, x) + kernels.similarity_gaussian(bound, x)[1]


def across_rows(x):
    total = kernels.bundle_gaussian(x, normalize=True)
    return kernels.cleanup_gaussian(total, x, k=2)[0]


def dirichlet(x):
    return kernels.kl_dirichlet(DirichletHV(x.mu), DirichletHV(x.var))


def main():
    assert jax.device_count() == 2
    mu, var = np.random.default_rng(0).uniform(1, 2, (2, 2, 64))
    x, rows = GaussianHV(mu, var / 100), jax.P("rows")

    def both(x):
        return by_row(x) + dirichlet(x)

    expected, across = both(x), across_rows(x)
    np.testing.assert_allclose(jax.pmap(both)(x), expected, rtol=1e-5)
    for kind in (AxisType.Auto, AxisType.Explicit):
        mesh = jax.make_mesh((2,), ("rows",), (kind,))
        sharded = jax.device_put(x, NamedSharding(mesh, rows))
        with jax.set_mesh(mesh):
            found = jax.jit(both)(sharded)
            assert found.sharding.spec == rows
            np.testing.assert_allclose(found, expected, rtol=1e-5)
            np.testing.assert_allclose(jax.jit(across_rows)(sharded), across, rtol=1e-5)
    mapped = jax.jit(jax.shard_map(both, mesh=mesh, in_specs=rows, out_specs=rows))
    np.testing.assert_allclose(mapped(sharded), expected, rtol=1e-5)


if __name__ == "__main__":
    main()
