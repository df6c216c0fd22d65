"""From a term to a kernel."""

from collections.abc import Mapping
from importlib import import_module

from hdcalgebra.codegen import emit
from hdcalgebra.codegen.functions import Function
from hdcalgebra.codegen.kernel import Kernel
from hdcalgebra.codegen.operations import multiplies_entries
from hdcalgebra.errors import InputError, TooLarge, Unsupported
from hdcalgebra.language import Node, Problem, Statement, elaborate, show
from hdcalgebra.models import Model

_CONVENTIONS = (
    "Batch axes broadcast. Results are float32, or float64 if an argument is. "
    "Nothing is assumed about an argument but what its line says, and that is not checked."
)


def compile(
    term: Statement,
    model: Model | str,
    let: Mapping[str, str] | None = None,
    *,
    packed: bool = False,
    name: str = "kernel",
) -> Kernel:
    """A jitted JAX function for a term or a derived quantity.

    It assumes about its arguments only what `let` declares. With `packed`, bits and bipolar
    vectors are held 32 to a word. `name` names the function in the kernel's source.
    """
    if not isinstance(name, str) or emit.Names(["dtype", "batch"]).fresh(name) != name:
        raise InputError(f"{name!r} cannot name the function. Choose a plain, unreserved name.")
    problem = elaborate(term, model, let)
    if len(problem.sides) != 1:
        raise InputError("This is a claim, and only a term can be compiled. Pass one side of it.")
    if not problem.is_statistical:
        return compile_node(problem, problem.sides[0], packed=packed, name=name)
    if packed:
        raise Unsupported("A statistic has no packed kernel. Leave out packed.")
    kernel: Kernel = import_module("hdcalgebra.codegen.formulas").compile_quantity(problem, name)
    return kernel


def compile_node(
    problem: Problem,
    term: Node,
    *,
    rewrite: bool = True,
    packed: bool = False,
    name: str = "kernel",
) -> Kernel:
    """The kernel for one node of a problem. Without `rewrite`, it follows the term as written."""
    function, steps = plan(problem, term, rewrite=rewrite, packed=packed, name=name)
    about = f"`{function.formula}` in {problem.model.name}"
    notes = []
    if steps:
        proved = f"It is computed as `{show(function.optimised)}`. The prover confirmed each step:"
        notes = ["\n".join([emit.wrap(proved), *(f"    - {step}" for step in steps)])]
    try:
        blocks = [function.source(f"{about}.", notes), *(packing(problem.model) if packed else ())]
        source = emit.module(
            emit.wrap(f"A JAX kernel for {about}.") + f"\n\n{emit.wrap(_CONVENTIONS)}", blocks
        )
    except (RecursionError, SyntaxError, MemoryError) as error:
        if isinstance(error, SyntaxError) and "too many" not in error.msg:
            raise
        raise TooLarge("The term is nested too deeply to compile.") from None
    checked = {n: "bits" for n in function.arrays if function.storage(n) == "bits"}
    checked |= {n: kind for n, kind in function.kinds.items() if kind == "permutation"}
    parameters = {n: function.spelling[n] for n in function.kinds}
    return Kernel(source, name, parameters, function.static_parameters, checked)


def plan(
    problem: Problem,
    term: Node,
    *,
    rewrite: bool = True,
    packed: bool = False,
    name: str = "kernel",
) -> tuple[Function, tuple[str, ...]]:
    """The function for a term, and the rewrites that it uses."""
    model = problem.model
    if packed and not (multiplies_entries(model) and model.levels in (None, 2)):
        raise Unsupported(f"{model} has no packed kernels: its binding does not multiply signs.")
    if packed and model.draw.kind != "bipolar" and not problem.names("bipolar"):
        raise Unsupported(f"Nothing to pack: declare vectors of {model} with let x=bipolar.")
    assumed = problem if packed else problem.relaxed()  # packed words can hold nothing but signs
    optimised, steps = term, ()
    return Function(assumed, term, optimised, name, packed), steps


def packing(model: Model) -> list[str]:
    """The source of `pack` and `unpack`, for bits or for signs."""
    bits = bool(model.levels)
    held = "bool" if bits else "+1 and -1, where -1 is a set bit"
    hint = '"pass x == 1 for 0 and 1, or x < 0 for signs"'
    read = f'_typed("x", x, "bool", {hint})' if bits else "jnp.asarray(x) < 0"
    refuse = '_require(jnp.result_type(x).kind not in "buc", "x must hold +1 and -1, not bits")'
    unpacked = '_unpack(_typed("words", words, "uint32", "pass what pack returned"), d)'
    return [
        emit.function(
            "pack",
            ["x: Array"],
            "Array",
            f"Vectors (..., d) of {held}, as uint32 words (..., ceil(d / 32)).\n\n"
            "Entry i is bit i % 32 of word i // 32.",
            ["_dimension(x=x)", *[refuse] * (not bits), f"return _pack({read})"],
            ["jax.jit"],
        ),
        emit.function(
            "unpack",
            ["words: Array", "d: int"],
            "Array",
            f"The vectors (..., d) that `pack` packed, as {'bool' if bits else 'float32'}.",
            [
                '_shapes(d, words=(words, ("words",)))',
                f"return {unpacked if bits else f'_signs({unpacked}, jnp.float32)'}",
            ],
            ['jax.jit(static_argnames=["d"])'],
        ),
    ]
