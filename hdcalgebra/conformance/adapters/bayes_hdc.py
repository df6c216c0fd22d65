"""bayes-hdc: its eight models, and its functions of Gaussian and Dirichlet hypervectors."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from bayes_hdc import distributions, functional
from bayes_hdc.vsa import create_vsa_model

from hdcalgebra.conformance.implementation import Conventions, Implementation, MomentFunction

_MODELS = {
    "bsc": ("BSC", Conventions(similarity="agreement")),
    "map": ("MAP-C", Conventions(bundle="unit", inverse="exact", draw="other")),
    "hrr": ("HRR", Conventions(bundle="unit")),
    "fhrr": ("FHRR", Conventions(bundle="unit")),
    "bsbc": ("BSC", Conventions(similarity="agreement", draw="other")),
    "cgr": ("MOD-8", Conventions(bundle="mode", similarity="agreement")),
    "mcr": ("MOD-64", Conventions()),
    "vtb": ("TVTB", Conventions(bundle="unit", bind="scaled", inverse="exact")),
}
_MULTIBIND = {"bsc": functional.multibind_bsc, "map": functional.multibind_map}


def offered() -> Iterator[Implementation | MomentFunction]:
    yield from map(_implementation, _MODELS)
    yield from _moment_functions()


def _implementation(kind: str) -> Implementation:
    model, conventions = _MODELS[kind]
    block_size = getattr(create_vsa_model(kind), "block_size", 1)

    def random(seed: int, d: int) -> Any:
        return create_vsa_model(kind, d).random(jax.random.PRNGKey(seed), (d,))

    # Under jit a function compiles once for each shape, not step by step. Block draws refuse jit.
    return Implementation(
        model,
        name=f"bayes-hdc {kind.upper()}",
        random=jax.jit(random, static_argnums=1) if block_size == 1 else random,
        bind=lambda x, y: create_vsa_model(kind, len(x)).bind(x, y),
        inverse=lambda x: create_vsa_model(kind, len(x)).inverse(x),
        bundle=jax.jit(lambda vectors: create_vsa_model(kind, vectors.shape[1]).bundle(vectors)),
        multibind=jax.jit(_MULTIBIND[kind]) if kind in _MULTIBIND else None,
        permute=functional.permute,
        similarity=lambda x, y: create_vsa_model(kind, len(x)).similarity(x, y),
        allows=lambda d: d % block_size == 0,
        conventions=conventions,
    )


def _gaussians(*arrays: Any) -> list[Any]:
    pairs = zip(arrays[::2], arrays[1::2], strict=True)
    return [distributions.GaussianHV(mu, var, len(mu)) for mu, var in pairs]


def _dirichlet(alpha: Any) -> Any:
    return distributions.DirichletHV(alpha, len(alpha))


def _bundled(*arrays: Any) -> Any:
    mu, var = np.stack(arrays[::2]), np.stack(arrays[1::2])
    return distributions.bundle_gaussian(distributions.GaussianHV(mu, var, mu.shape[1]))


def _moment_functions() -> Iterator[MomentFunction]:
    def claims(name: str, quantity: str, function: Any, kind: str = "gaussian") -> MomentFunction:
        return MomentFunction(
            quantity,
            function,
            dict.fromkeys("xy" if "y" in quantity else "x", kind),
            name=f"bayes-hdc {name}",
            # Their documentation limits these to small variances.
            approximate=name.startswith(("inverse", "expected")),
        )

    for part, statistic in (("mu", "E"), ("var", "Var")):
        yield claims(
            f"bind_gaussian.{part}",
            f"{statistic}(x * y)",
            lambda *a, part=part: getattr(distributions.bind_gaussian(*_gaussians(*a)), part),
        )
        yield claims(
            f"bundle_gaussian.{part}",
            f"{statistic}(normalize(x + y))",
            lambda *a, part=part: getattr(_bundled(*a), part),
        )
        yield claims(
            f"permute_gaussian.{part}",
            f"{statistic}(permute(x, 1))",
            lambda *a, part=part: getattr(distributions.permute_gaussian(*_gaussians(*a)), part),
        )
        yield claims(
            f"inverse_gaussian.{part}",
            f"{statistic}(reciprocal(x))",
            lambda *a, part=part: getattr(distributions.inverse_gaussian(*_gaussians(*a)), part),
        )
    for name, quantity in (
        ("expected_cosine_similarity", "E(cos(x, y))"),
        ("similarity_variance", "Var(dot(x, y))"),
        ("kl_gaussian", "KL(x, y)"),
    ):
        function = getattr(distributions, name)
        yield claims(name, quantity, lambda *a, function=function: function(*_gaussians(*a)))
    yield claims("DirichletHV.mean", "E(x)", lambda x: _dirichlet(x).mean(), "dirichlet")
    yield claims("DirichletHV.variance", "Var(x)", lambda x: _dirichlet(x).variance(), "dirichlet")
    yield claims(
        "kl_dirichlet",
        "KL(x, y)",
        lambda x, y: distributions.kl_dirichlet(_dirichlet(x), _dirichlet(y)),
        "dirichlet",
    )
