"""The standard functions of a model, each compiled from a term of the claim language."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import ModuleType

from hdcalgebra.codegen import emit, storage
from hdcalgebra.codegen.compiler import CONVENTIONS, plan
from hdcalgebra.codegen.kernel import load
from hdcalgebra.language import elaborate
from hdcalgebra.models import BUILT_IN, Model, get_model


@dataclass(frozen=True)
class Entry:
    """One function: its parameters as Python writes them, its term, and what it is for."""

    parameters: str
    term: str
    about: str

    @property
    def signature(self) -> dict[str, int | None]:
        pairs = (parameter.partition("=") for parameter in self.parameters.split(", "))
        return {name: int(default) if default else None for name, _, default in pairs}


# Values stand before their keys: where binding does not commute, unbinding undoes the last factor.
_WINDOWS = "for j in range(size)) for i in range(n - size + 1))"
ENTRIES: Mapping[str, Entry] = {
    "bind": Entry("x, y", "x * y", "Bind two vectors"),
    "multibind": Entry("vectors", "bind(vectors[j] for j in range(n))", "Bind from the left"),
    "inverse": Entry("x", "~x", "The model's standard inverse, exact or not"),
    "unbind": Entry("z, y", "unbind(z, y)", "Take y out of z"),
    "bundle": Entry("vectors", "bundle(vectors[j] for j in range(n))", "Superpose vectors"),
    "permute": Entry("x, k=1", "permute(x, k)", "Move every entry k places to the right"),
    "similarity": Entry("x, y", "cos(x, y)", "The cosine"),
    "encode_record": Entry(
        "keys, values",
        "bundle(values[j] * keys[j] for j in range(n))",
        "A record, which holds a value under each key",
    ),
    "record_value": Entry(
        "record, key", "unbind(record, key)", "A noisy copy of the value under a key"
    ),
    "encode_sequence": Entry(
        "items", "sequence(items[j] for j in range(n))", "A sequence, which holds items in order"
    ),
    "sequence_item": Entry(
        "encoded, position",
        "permute(encoded, -position)",
        "A noisy copy of the item at a position of a sequence, counted from 0",
    ),
    "encode_path": Entry(
        "nodes", "path(nodes[j] for j in range(n))", "The path from a root down to a node"
    ),
    "path_parent": Entry(
        "encoded, node, depth",
        "unbind(encoded, permute(node, depth))",
        "The path of the parent, from a path that ends in this node; the root has depth 0",
    ),
    "encode_ngrams": Entry(
        "items, size=3",
        f"bundle(path(items[i + j] {_WINDOWS}",
        "The n-grams of a run of items",
    ),
    "encode_symbols": Entry(
        "codebook, symbols, size=3",
        f"bundle(path(codebook[symbols[i + j]] {_WINDOWS}",
        "The n-grams of a run of symbols, which are places in a codebook",
    ),
    "ngram_similarity": Entry(
        "ngrams, gram",
        "cos(ngrams, path(gram[j] for j in range(n)))",
        "How strongly one n-gram is present among encoded n-grams",
    ),
}


def _compiled(name: str, entry: Entry, model: Model, packed: bool) -> str:
    problem = elaborate(entry.term, model)
    function, notes = plan(problem, problem.sides[0], packed=packed, name=name)
    function = replace(function, signature=entry.signature)
    return function.source(f"{entry.about}: `{entry.term}`.", notes)


def _cleanup(packed: bool) -> str:
    entries, d = ("words", "d") if packed else ("d", "None")
    shape = "ceil(d / 32)" if packed else "d"
    return emit.function(
        "cleanup",
        ["query: Array", "codebook: Array", "k: int = 1", *["*", "d: int"] * packed],
        "tuple[Array, Array]",
        "The k members of a codebook with the highest `similarity` to a query, best first.\n\n"
        f"Args:\n    query: (..., {shape}).\n    codebook: (..., members, {shape}).\n"
        "    k: a plain integer.\n" + "    d: the dimension.\n" * packed + "Returns: "
        "the similarities and the places in the codebook, each (..., k).",
        [
            f'_shapes({d}, query=(query, ("{entries}",)), codebook=(codebook, ("n", "{entries}")))',
            f"return _top_k(similarity(query[..., None, :], codebook{', d=d' * packed}), k)",
        ],
        ['_jit("k", "d")' if packed else '_jit("k")'],
    )


def library_source(model: Model, packed: bool = False, standalone: bool = True) -> str:
    """The source of a module with all of a model's standard functions."""
    compiled = [_compiled(name, entry, model, packed) for name, entry in ENTRIES.items()]
    blocks = [storage.random(model, packed), *compiled, _cleanup(packed)]
    about = f"JAX kernels for {model}{', on bits packed 32 to a word' * packed}."
    blocks += storage.packing(model) if packed else []
    return emit.module(f"{about}\n\n{CONVENTIONS}", blocks, standalone=standalone)


def kernels_for(model: Model | str, *, packed: bool = False) -> ModuleType:
    """A module like those of `hdcalgebra.kernels`, generated now for any model."""
    model = get_model(model)
    module = ModuleType(f"kernels for {model}")
    vars(module).update(load(library_source(model, packed)), __name__=module.__name__)
    return module


def modules() -> dict[str, str]:
    """The modules of `hdcalgebra.kernels` for the built-in models."""
    return {
        f"kernels/{model.name.lower().replace('-', '_')}{'_packed' * packed}.py": library_source(
            model, packed, standalone=False
        )
        for model in BUILT_IN
        for packed in {False, model.draw.kind == "bipolar"}
    }
