"""Bundling, Gaussian binding and top-k cleanup over a codebook that is split between devices.

python examples/sharded.py --devices 4
python examples/sharded.py --devices 2 --processes 2 --process 0    (and --process 1 beside it)
"""

import click
import jax
import numpy as np

from hdcalgebra import kernels
from hdcalgebra.kernels import GaussianHV, hrr

MEMBERS, D = 4096, 512


def work(codebook, variance, query):
    """The same code, whether the codebook is on one device or on many."""
    beliefs = GaussianHV(codebook, variance)
    probe = GaussianHV(query, 1e-4)
    return {
        "bundle": hrr.bundle(codebook),
        "cleanup": hrr.cleanup(query, codebook, k=3),
        "gaussian bundle": kernels.bundle_gaussian(kernels.bind_gaussian(beliefs, probe)),
        "gaussian cleanup": kernels.cleanup_gaussian(probe, beliefs, k=3),
    }


@click.command(help=__doc__.partition("\n")[0])
@click.option("--devices", default=4, help="CPU devices in each process.")
@click.option("--processes", default=1, help="How many processes take part.")
@click.option("--process", default=0, help="Which of them this is, from 0.")
@click.option("--port", default=29500, help="The loopback port on which process 0 listens.")
def main(devices, processes, process, port):
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", devices)
    if processes > 1:
        address = f"127.0.0.1:{port}"
        jax.distributed.initialize(address, processes, process, coordinator_bind_address=address)

    rng = np.random.default_rng(0)
    codebook = rng.normal(0, D**-0.5, (MEMBERS, D)).astype("float32")
    variance = rng.uniform(0, 0.1 / D, (MEMBERS, D)).astype("float32")
    query = 3 * codebook[4000] + 2 * codebook[7] + codebook[2100]

    mesh = jax.make_mesh((jax.device_count(),), ("members",))
    by_member = jax.NamedSharding(mesh, jax.P("members"))
    shards = [
        jax.make_array_from_callback(x.shape, by_member, x.__getitem__)
        for x in (codebook, variance)
    ]
    sharded, alone = work(*shards, query), work(codebook, variance, query)

    for found, expected in zip(jax.tree.leaves(sharded), jax.tree.leaves(alone), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5 * abs(expected).max())
    held = sum(len(shard.data) for shard in shards[0].addressable_shards)
    print(f"{jax.device_count()} devices; this process holds {held} of {MEMBERS} members")
    print(f"best three: {sharded['cleanup'][1]}, and all results match one device")


if __name__ == "__main__":
    main()
