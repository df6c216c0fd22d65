"""torchhd: each model, in each dtype that it supports."""

from collections.abc import Iterator
from typing import Any, get_args

import torch
import torchhd

from hdcalgebra.conformance.implementation import Conventions, Implementation

_BLOCK_SIZE = 8
_MODULAR = {
    "BSBC": Conventions(bundle="mode", similarity="agreement"),
    "CGR": Conventions(bundle="mode", similarity="other"),
    "MCR": Conventions(similarity="other"),
}


def offered() -> Iterator[Implementation]:
    for vsa in get_args(torchhd.types.VSAOptions):
        for dtype in sorted(torchhd.functional.get_vsa_tensor_class(vsa).supported_dtypes, key=str):
            yield _implementation(vsa, dtype)


def _implementation(vsa: str, dtype: Any) -> Implementation:
    options = {"block_size": _BLOCK_SIZE} if vsa in _MODULAR else {}

    def random(seed: int, d: int) -> Any:
        generator = torch.Generator().manual_seed(seed)
        return torchhd.random(1, d, vsa, dtype=dtype, generator=generator, **options)[0]

    def from_numpy(array: Any) -> Any:
        tensor = torchhd.ensure_vsa_tensor(array.copy(), vsa)
        vars(tensor).update(options)
        return tensor

    return Implementation(
        f"MOD-{_BLOCK_SIZE}" if options else vsa,
        name=f"torchhd {vsa} {str(dtype).removeprefix('torch.')}",
        random=random,
        from_numpy=from_numpy,
        bind=torchhd.bind,
        inverse=torchhd.inverse,
        bundle=torchhd.multiset,
        bundle_two=torchhd.bundle,
        multibind=torchhd.multibind,
        permute=lambda x, k: torchhd.permute(x, shifts=k),
        similarity=torchhd.cosine_similarity,
        one=lambda d: torchhd.identity(1, d, vsa, dtype=dtype, **options)[0],
        lookup=lambda keys, values, key: torchhd.structures.HashTable.from_tensors(keys, values)[
            key
        ],
        conventions=_MODULAR.get(vsa, Conventions(tie="random" if vsa == "BSC" else "standard")),
    )
