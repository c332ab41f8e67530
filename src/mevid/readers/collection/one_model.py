"""Refusing to mix the runs of different models."""

import numpy as np

from mevid.model.runs import Runs
from mevid.support.errors import MevidError
from mevid.support.spelling import step


def check_one_model(parts: list[Runs]) -> list[Runs]:
    """The parts with their parameters in one order. Raises if they cannot be one model's."""
    _refuse_mixed("kinds", {f"the kind {part.kind.name}": part for part in parts})
    regions = "region", "integration_region"
    _refuse_mixed("ranges", {max(p[name]): p for name in regions for p in parts if name in p})
    if not parts[0].kind.parameters_are_columns:
        _refuse_mixed("parameters", {", ".join(part.optional("parameter")): part for part in parts})
        return parts
    _refuse_mixed(
        "parameters",
        {", ".join(sorted(part.optional("parameter"))) or "none": part for part in parts},
    )
    return [_in_order(part, parts[0].optional("parameter").tolist()) for part in parts]


def _refuse_mixed(what: str, examples: dict[str, Runs]) -> None:
    """An empty description stands for one that is unknown."""
    found = [f"{part.first_paths()[0]} has {words}" for words, part in examples.items() if words]
    if len(found) > 1:
        raise MevidError(
            f"the runs have different {what}, so they are different models: "
            f"{'; '.join(found[:4])}. Give each model its own archive, and use {step('compare')}."
        )


def _in_order(chain: Runs, names: list[str]) -> Runs:
    own = chain.optional("parameter").tolist()
    return chain if own == names else chain.select("parameter", np.array([*map(own.index, names)]))
