"""Joining the files of a run whose powers were sampled apart, such as RevBayes's stones."""

import re
from collections import defaultdict

import numpy as np

from mevid.model.kinds import POWER_POSTERIOR
from mevid.model.runs import Runs
from mevid.readers.power.stones import stones_run
from mevid.support.errors import MevidError
from mevid.support.paths import uncompressed
from mevid.support.text import listing

_LAST_NUMBER = re.compile(r"\d+(\.\d+)?([eE]-?\d+)?(?=\D*$)")
_STEP_NUMBER = re.compile(r"(_stone_|step)(\d{1,6})\D*$")
_BY_LINE = ("source_path", "source_sha256", "source_notes")


def join_pieces(parts: list[Runs]) -> list[Runs]:
    """The parts in their order, with the pieces of each run joined. Raises for a lone stone.

    Pieces have paths that differ only in their last number, and have no power in common.
    """
    if not any(part.kind == POWER_POSTERIOR for part in parts):
        return parts
    groups: dict[object, dict[str, Runs]] = defaultdict(dict)
    for index, part in enumerate(parts):
        if part.kind != POWER_POSTERIOR:
            groups[index][""] = part
            continue
        # Several paths can lead to one file, as MrBayes's .p files do.
        path = part.first_paths()[0]
        is_whole = "stone_contribution" in part or np.ptp(part["power"]) == 1
        key = path if is_whole else _LAST_NUMBER.sub("\0", uncompressed(path))
        groups[key][part["source_path"][0]] = part
    joined = []
    for group in (list(group.values()) for group in groups.values()):
        joined += [join_run(group)] if len(group) > 1 and _share_no_power(group) else group
    for part in joined:
        if "stone_log_likelihood" in part and part.sizes["stone"] == 1:
            raise MevidError(
                f"{part.first_paths()[0]}: holds one stone of a power posterior, at the power "
                f"{part['power'].item():g}, and no evidence follows from that. Give all the "
                "stones of the run at once."
            )
    return joined


def join_run(pieces: list[Runs]) -> Runs:
    """One run from its pieces. Raises if their numbering shows that one is missing."""
    pieces = sorted(pieces, key=lambda piece: -piece["power"].max())
    paths = [piece.first_paths()[0] for piece in pieces]
    _refuse_gaps(paths)
    if not _share_no_power(pieces):
        raise MevidError(
            f"{paths[0]}: two steps of its run have the same power, so they are left over from "
            "different runs. Keep only the steps of one."
        )
    stones = {
        power: [draws[~np.isnan(draws)]]
        for piece in pieces
        for power, draws in zip(piece["power"][0], piece["stone_log_likelihood"][0], strict=True)
    }
    stated = {name: values[0] for name, values in pieces[0].arrays.items() if values.ndim == 1}
    for name in _BY_LINE:
        stated[name] = "\n".join(filter(None, (piece[name][0] for piece in pieces)))
    stated["unfinished"] = any(piece["unfinished"][0] for piece in pieces)
    return stones_run(stones, **stated)


def _share_no_power(pieces: list[Runs]) -> bool:
    powers = np.concatenate([piece["power"][0] for piece in pieces])
    return len(set(powers.tolist())) == len(powers)


def _refuse_gaps(paths: list[str]) -> None:
    found = [match for path in paths if (match := _STEP_NUMBER.search(uncompressed(path)))]
    if len(found) < len(paths):
        return
    numbers = {int(match[2]) for match in found}
    if missing := sorted(set(range(min(numbers), max(numbers))) - numbers):
        names = listing(f"{found[0][1].lstrip('_')}{number}" for number in missing)
        raise MevidError(
            f"{paths[0]}: a step of its run is missing ({names}). Give every step, and run again "
            "any that failed."
        )
