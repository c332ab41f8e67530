"""A digest that ties the results of `compute` to the variables that they were computed from."""

import numpy as np

from mevid.model.runs import Runs

_NAME = "compute_digest"


def with_digest(runs: Runs) -> Runs:
    return runs.updated(**{_NAME: _digest(runs)})


def is_as_computed(runs: Runs) -> bool:
    """Whether none of mevid's variables has been changed, added or dropped since `with_digest`."""
    return _NAME in runs and runs[_NAME].item() == _digest(runs)


def _digest(runs: Runs) -> str:
    """XXH3 guards against accidents only, but is fast enough to be checked on every call."""
    import xxhash

    digest = xxhash.xxh3_128(runs.kind.name.encode())
    for name in sorted(runs.arrays.keys() - {_NAME}):
        values = runs[name]
        digest.update(ascii((name, values.shape)).encode())
        if values.dtype == object:
            digest.update("\0".join(values.flat).encode(errors="backslashreplace"))
        else:
            digest.update(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
