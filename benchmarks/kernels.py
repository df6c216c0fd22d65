"""Generated kernels beside the fastest installed peer: python -m benchmarks.kernels [D...]

A ratio above 1 means that the generated kernel is faster. Memory is what one call allocates at
its peak, the result included: XLA's own account for JAX, and the profiler's for torch.
"""

import functools
import statistics
import sys

import jax
import jax.numpy as jnp
import numpy as np

import hdcalgebra as hdc
from benchmarks.rows import ON_CPU, Contender, Row, measure, on_jax, on_torch, peer, torch, torchhd
from hdcalgebra import kernels

bayes, bayes_distributions = peer("bayes_hdc.functional"), peer("bayes_hdc.distributions")
vsax, numpyro = peer("vsax"), peer("numpyro.distributions")
numkong = peer("numkong") if ON_CPU else None
rng = np.random.default_rng(0)


def normal(*shape):
    return rng.standard_normal(shape, np.float32) / np.float32(shape[-1] ** 0.5)


def bits(*shape):
    return rng.integers(2, size=shape, dtype=bool)


def signs(*shape):
    return np.where(bits(*shape), np.float32(-1), np.float32(1))


def keywords(kernel, names):
    return lambda *arrays: kernel(**dict(zip(names, arrays, strict=True)))


def with_torchhd(model, function, *arrays, **options):
    def typed(*tensors):
        kind = getattr(torchhd, f"{model}Tensor")
        return function(*(x if x.dtype == torch.int64 else x.as_subclass(kind) for x in tensors))

    return torchhd and on_torch(typed, *arrays, **options)


def hrr_peers(formula, *arrays):
    """A formula in terms of `bind` and `inverse`, with each peer's own."""
    circular = vsax and vsax.FHRROperations()
    return {
        "torchhd": with_torchhd(
            "HRR", lambda *x: formula(torchhd.bind, torchhd.inverse, *x), *arrays
        ),
        "bayes-hdc": bayes
        and on_jax(functools.partial(formula, bayes.bind_hrr, bayes.inverse_hrr), *arrays),
        "vsax": vsax
        and on_jax(
            functools.partial(
                formula,
                lambda x, y: circular.bind(x, y).real,
                jnp.vectorize(circular.inverse, signature="(d)->(d)"),
            ),
            *arrays,
        ),
    }


def convolution_rows(d):
    pairs = normal(64, d), normal(64, d)
    peers = hrr_peers(lambda bind, _, k, v: bind(k, v).sum(-2), *pairs)
    yield Row("HRR record, 64 pairs", on_jax(kernels.hrr.encode_record, *pairs), peers, True)

    def chain(bind, inverse, a, b, c, e, f, g):
        return bind(bind(bind(bind(bind(a, b), c), e), inverse(f)), inverse(g))

    kernel = keywords(hdc.compile("unbind(unbind(a * b * c * e, f), g)", "HRR"), "abcefg")
    for batch in (128, 1):
        six = [normal(batch, d) for _ in range(6)]
        name = f"HRR, 3 binds and 2 unbinds, B={batch}"
        yield Row(name, on_jax(kernel, *six), hrr_peers(chain, *six), batch > 1)
    keyed = normal(d), normal(32, d)
    kernel = keywords(hdc.compile("sum(k * v[j] for j in range(n))", "HRR"), "kv")
    peers = hrr_peers(lambda bind, _, k, v: bind(k, v).sum(-2), *keyed)
    yield Row("HRR, one key bound to 32 vectors and summed", on_jax(kernel, *keyed), peers, True)
    for batch in (128, 1):
        two = normal(batch, d), normal(batch, d)
        peers = hrr_peers(lambda bind, _, x, y: bind(x, y), *two)
        yield Row(f"HRR bind, B={batch}", on_jax(kernels.hrr.bind, *two), peers)


def order_rows(d):
    """The peers shift their first item furthest, so they are given the items in reverse."""
    for batch, name, theirs in (
        (128, "sequence", "bundle_sequence"),
        (128, "path", "bind_sequence"),
        (1, "sequence", "bundle_sequence"),
    ):
        items = signs(batch, 16, d)
        reverse = items[:, ::-1].copy()
        peers = {
            "torchhd": with_torchhd("MAP", torchhd and getattr(torchhd, theirs), reverse),
            "bayes-hdc": bayes and on_jax(jax.vmap(getattr(bayes, theirs)), reverse),
        }
        ours = on_jax(getattr(kernels.map, f"encode_{name}"), items)
        yield Row(f"MAP {name} of 16, B={batch}", ours, peers, (batch, name) == (128, "sequence"))


def packed_rows(d):
    packed = kernels.bsc_packed

    def unpacked(words):
        return np.asarray(packed.unpack(words, d))

    for batch in (128, 1):
        votes = bits(batch, 31, d)
        peers = {
            "torchhd": with_torchhd("BSC", torchhd and torchhd.multiset, votes),
            "bayes-hdc": bayes and on_jax(functools.partial(bayes.bundle_bsc, axis=1), votes),
        }
        ours = on_jax(packed.bundle, packed.pack(votes), read=unpacked)
        yield Row(f"Majority of 31, packed beforehand, B={batch}", ours, peers, batch > 1)
        if batch > 1:
            yield Row("Majority of 31, on bool, B=128", on_jax(kernels.bsc.bundle, votes), peers)

    def looped(codebook, symbols):
        ops = vsax.MAPOperations()

        def add(i, total):
            gram = (ops.permute(codebook[symbols[i + j]], j) for j in range(3))
            return total + functools.reduce(ops.bind, gram)

        return jax.lax.fori_loop(0, len(symbols) - 2, add, jnp.zeros(d))

    def shifted_once(codebook, symbols):
        ops = vsax.MAPOperations()
        tables = [jax.vmap(ops.permute, (0, None))(codebook, j) for j in range(3)]

        def add(i, total):
            gram = (table[symbols[i + j]] for j, table in enumerate(tables))
            return total + functools.reduce(ops.bind, gram)

        return jax.lax.fori_loop(0, len(symbols) - 2, add, jnp.zeros(d))

    def ours(codebook, symbols):
        return kernels.map_packed.encode_symbols(kernels.map_packed.pack(codebook), symbols, d=d)

    codebook, text = signs(27, d), rng.integers(27, size=1000)
    peers = {
        "torchhd": with_torchhd(
            "MAP", lambda c, s: torchhd.ngrams(c[s]), codebook, text[::-1].copy()
        ),
        "vsax, in a loop": vsax and on_jax(looped, codebook, text),
        "vsax, in a loop over shifted codebooks": vsax and on_jax(shifted_once, codebook, text),
    }
    name = "Bipolar 3-grams of 1,000 symbols, packing counted"
    yield Row(name, on_jax(ours, codebook, text), peers, True)


def dirichlet_rows(d):
    def ours(p, q):
        return kernels.kl_dirichlet(kernels.DirichletHV(p), kernels.DirichletHV(q))

    def with_bayes(p, q):
        both = (bayes_distributions.DirichletHV(alpha=x, dimensions=d) for x in (p, q))
        return bayes_distributions.kl_dirichlet(*both)

    def with_numpyro(p, q):
        both = (numpyro.Dirichlet(x, validate_args=False) for x in (p, q))
        return numpyro.kl_divergence(*both)

    def with_torch(p, q):
        both = (torch.distributions.Dirichlet(x, validate_args=False) for x in (p, q))
        return torch.distributions.kl_divergence(*both)

    def gradient(kl):
        return jax.value_and_grad(lambda p, q: kl(p, q).sum(), (0, 1))

    def torch_gradient(p, q):
        both = [x.detach().requires_grad_() for x in (p, q)]
        return torch.autograd.grad(with_torch(*both).sum(), both)[0]

    def first(result):
        return np.asarray(result[1][0])

    jax_peers = {"bayes-hdc": bayes and with_bayes, "numpyro": numpyro and with_numpyro}
    for batch in (256, 1):
        both = rng.uniform(0.5, 5, (2, batch, d)).astype(np.float32)
        peers = {name: kl and on_jax(kl, *both) for name, kl in jax_peers.items()}
        peers["torch"] = torch and on_torch(with_torch, *both)
        yield Row(f"Dirichlet KL, B={batch}", on_jax(ours, *both), peers, batch > 1)
        if batch > 1:
            peers = {
                n: kl and on_jax(gradient(kl), *both, read=first) for n, kl in jax_peers.items()
            }
            peers["torch"] = torch and on_torch(torch_gradient, *both)
            contender = on_jax(gradient(ours), *both, read=first)
            yield Row("Dirichlet KL with its gradient, B=256", contender, peers, True)


def primitive_rows(d):
    """What memory bandwidth limits."""
    for batch in (1024, 1):
        two = signs(batch, d), signs(batch, d)
        peers = {
            "torchhd": with_torchhd("MAP", torchhd and torchhd.bind, *two),
            "bayes-hdc": bayes and on_jax(bayes.bind_map, *two),
        }
        yield Row(f"MAP bind, B={batch}", on_jax(kernels.map.bind, *two), peers)
    members = signs(128, 16, d)
    peers = {
        "torchhd": with_torchhd("MAP", torchhd and torchhd.multiset, members),
        "vsax": vsax and on_jax(jax.vmap(lambda x: 16 * vsax.MAPOperations().bundle(*x)), members),
    }
    yield Row("MAP bundle of 16, B=128", on_jax(kernels.map.bundle, members), peers)
    x = signs(1024, d)
    peers = {
        "torchhd": with_torchhd("MAP", lambda x: torchhd.permute(x, shifts=3), x),
        "bayes-hdc": bayes and on_jax(lambda x: bayes.permute(x, 3), x),
    }
    yield Row("MAP permute, B=1024", on_jax(lambda x: kernels.map.permute(x, 3), x), peers)


def cleanup_rows(d):
    """The best of 1,000 for each query. All give its place."""
    codebook = bits(1000, d)
    reals, words = np.where(codebook, *np.float32([-1, 1])), np.asarray(kernels.pack(codebook))
    for batch in (128, 1):
        queries = codebook[1 : batch + 1] ^ (rng.random((batch, d)) < 0.2)
        noisy, packed = np.where(queries, *np.float32([-1, 1])), np.asarray(kernels.pack(queries))

        def scanned(q, c):
            return jax.vmap(lambda q: bayes.cosine_similarity(q, c).argmax())(q)

        def by_numkong(a, b, **options):
            def run():
                return np.asarray(numkong.cdist(a, b, threads=0, **options)).argmin(-1)

            return numkong and Contender(run)

        peers = {
            "torchhd": with_torchhd(
                "MAP", lambda q, c: torchhd.cosine_similarity(q, c).argmax(-1), noisy, reals
            ),
            "bayes-hdc": bayes and batch == 1 and on_jax(scanned, noisy, reals),
            "numkong": batch == 1 and by_numkong(noisy, reals, metric="angular"),
        }
        ours = on_jax(lambda q, c: kernels.map.cleanup(q, c)[1][..., 0], noisy, reals)
        yield Row(f"Cosine cleanup of 1,000, B={batch}", ours, peers)
        octets = packed.view(np.uint8), words.view(np.uint8)
        peers = {
            "torchhd": with_torchhd(
                "BSC", lambda q, c: torchhd.dot_similarity(q, c).argmax(-1), queries, codebook
            ),
            "numkong": by_numkong(*octets, metric="hamming", dtype="uint1"),
        }
        ours = on_jax(lambda q, c: kernels.bsc_packed.cleanup(q, c, d=d)[1][..., 0], packed, words)
        yield Row(f"Hamming cleanup of 1,000, packed, B={batch}", ours, peers)


GROUPS = (convolution_rows, order_rows, packed_rows, dirichlet_rows, primitive_rows, cleanup_rows)


def megabytes(size):
    return "" if size is None else f"{size / 1e6:.2f}"


def main(*options):
    dimensions = [int(option) for option in options if option.isdigit()] or [10_000, 1_024]
    groups = [group for group in GROUPS if group.__name__ in options] or GROUPS
    print(f"JAX {jax.__version__} on {jax.devices()[0].device_kind}. * marks the rows of the mean.")
    for d in dimensions:
        print(f"\n| Workload at d = {d:,} | Ours, ms | Fastest peer | Ratio | Our MB | Its MB |")
        print("|---|--:|---|--:|--:|--:|")
        counted = []
        for row in (row for group in groups for row in group(d)):
            result = measure(row, rounds=5)
            cells = [row.name + " *" * row.counted, f"{1e3 * result.seconds:.3f}"]
            cells += [result.peer, f"{result.ratio:.2f}"] if result.peer else ["none", ""]
            cells += [megabytes(result.memory), megabytes(result.peer_memory)]
            print(f"| {' | '.join(cells)} |", flush=True)
            counted += [result.ratio] * bool(row.counted and result.peer)
        if counted:
            mean, least = statistics.geometric_mean(counted), min(counted)
            print(f"\nGeometric mean of {len(counted)} rows: {mean:.2f}. The least is {least:.2f}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
