"""Runs kernels on four CPU devices, by each of JAX's routes, against one device."""

import jax
import numpy as np
from jax.sharding import AxisType

from hdcalgebra.kernels import bsc_packed, hrr, vtb

D = 36


def encoded(reals, words):
    """The first axis of each argument is a batch."""
    symbols = (reals[..., 0] > 0).astype("int32")
    return [
        hrr.encode_record(reals, reals),
        hrr.encode_symbols(reals, symbols),
        hrr.cleanup(reals[:, 0], reals, k=2),
        vtb.multibind(reals),
        bsc_packed.encode_sequence(words, d=D),
        bsc_packed.cleanup(words[:, 0], words, d=D),
    ]


def bundled(reals, words):
    """The first axis of each argument holds the members."""
    return [
        hrr.bundle(reals),
        hrr.encode_sequence(reals),
        hrr.cleanup(np.ones(D, "float32"), reals, k=2),
        bsc_packed.bundle(words),
        bsc_packed.cleanup(np.ones(2, "uint32"), words, d=D),
    ]


def agree(found, expected):
    for a, b in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        np.testing.assert_allclose(np.reshape(a, b.shape), b, atol=1e-5)


def main():
    jax.config.update("jax_num_cpu_devices", 4)
    key = jax.random.key(0)
    batches = hrr.random(key, (8, 5, D)), bsc_packed.random(key, (8, 5, D))
    members = [x[:, 0] for x in batches]
    alone, total = jax.jit(encoded)(*batches), jax.jit(bundled)(*members)
    for kind in (AxisType.Explicit, AxisType.Auto):
        split = jax.NamedSharding(jax.make_mesh((4,), ("x",), (kind,)), jax.P("x"))
        agree(jax.jit(encoded)(*jax.device_put(batches, split)), alone)
        agree(jax.jit(bundled)(*jax.device_put(members, split)), total)
    mapped = jax.shard_map(encoded, mesh=split.mesh, in_specs=jax.P("x"), out_specs=jax.P("x"))
    agree(jax.jit(mapped)(*batches), alone)
    agree(jax.pmap(encoded)(*(x.reshape(4, 2, *x.shape[1:]) for x in batches)), alone)

    codebook = jax.device_put(hrr.random(key, (400, D)), split)
    program = hrr.cleanup.lower(members[0][0], codebook, k=3).compile().as_text()
    assert f"f32[400,{D}]" not in program, "the codebook was gathered"
    print("agreed")


if __name__ == "__main__":
    main()
