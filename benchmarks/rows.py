"""What a row of the kernel benchmark is, and how it is measured."""

import importlib
import importlib.util
from collections.abc import Callable
from dataclasses import dataclass, field

import jax
import numpy as np

from benchmarks.timing import interleaved


def peer(name):
    """A peer's module, or None where it is not installed."""
    found = importlib.util.find_spec(name.partition(".")[0])
    return importlib.import_module(name) if found else None


torch, torchhd = peer("torch"), peer("torchhd")
ON_CPU = jax.default_backend() == "cpu"


@dataclass(frozen=True)
class Contender:
    """A call that waits for its result, how to read that result, and the bytes it allocates."""

    run: Callable
    read: Callable = np.asarray
    memory: Callable = lambda: None


def on_jax(function, *arguments, read=np.asarray):
    """A function under one `jit`, on arguments that are already on the device."""
    arguments = jax.device_put(arguments)
    jitted = jax.jit(function)

    def memory():
        needs = jitted.lower(*arguments).compile().memory_analysis()
        return needs.temp_size_in_bytes + needs.output_size_in_bytes

    return Contender(lambda: jax.block_until_ready(jitted(*arguments)), read, memory)


def on_torch(function, *arrays, read=np.asarray):
    """A function of tensors, on the same kind of device as JAX. None if torch cannot use that."""
    if not (ON_CPU or torch.cuda.is_available()):
        return None
    tensors = [torch.tensor(x, device="cpu" if ON_CPU else "cuda") for x in arrays]

    def run():
        result = function(*tensors)
        if not ON_CPU:
            torch.cuda.synchronize()
        return result

    def memory():
        with torch.profiler.profile(profile_memory=True) as profile:
            run()
        events = profile.profiler.kineto_results.events()
        changes = sorted((e.start_ns(), e.nbytes()) for e in events if e.name() == "[memory]")
        return int(max(np.cumsum([size for _, size in changes]), default=0))

    return Contender(run, lambda result: read(result.detach().cpu().numpy()), memory)


@dataclass(frozen=True)
class Row:
    """One workload. A peer that is not installed is None. `counted` rows make up the mean.

    `plain` is the formula as one would first write it in JAX. It is no peer.
    """

    name: str
    ours: Contender
    peers: dict = field(default_factory=dict)
    counted: bool = False
    tolerance: float = 1e-3
    plain: Contender | None = None


@dataclass(frozen=True)
class Result:
    seconds: float
    memory: int
    plain_ratio: float | None
    peer: str | None = None
    ratio: float | None = None
    peer_memory: int | None = None


def measure(row, rounds):
    """Compare the outputs, then time all the contenders in turn."""
    peers = {name: x for name, x in row.peers.items() if x}
    everyone = {"ours": row.ours} | peers | ({"plain": row.plain} if row.plain else {})
    expected = np.asarray(row.ours.read(row.ours.run()), complex)
    for name, contender in everyone.items():
        found = np.asarray(contender.read(contender.run()))
        error = np.abs(found - expected).max() / np.abs(expected).max()
        assert error <= row.tolerance, f"{row.name}: {name} differs by {error:.2g}"
    times = interleaved({name: x.run for name, x in everyone.items()}, 2)
    least = min((times[name] for name in peers), default=times["ours"])
    close = [name for name in times if name == "ours" or times[name] <= 3 * least]
    repeats = int(min(40, max(2, 0.04 / max(times[name] for name in close))))
    times |= interleaved({name: everyone[name].run for name in close}, rounds * repeats)
    ours = times["ours"]
    own = ours, row.ours.memory(), row.plain and times["plain"] / ours
    if not peers:
        return Result(*own)
    best = min(peers, key=times.get)
    return Result(*own, best, times[best] / ours, peers[best].memory())
