"""Parting the draws into modes, by planes through the valleys between them.

The rule is mevid's own. Points are (draw, parameter).
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import mixture
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.points import has_moved
from mevid.support.arrays import Array

# A convention: a mode needs this many distinct draws, and this many more for each parameter.
_FEWEST_DRAWS, _DRAWS_PER_PARAMETER = 15, 5
# A convention: a valley is this many times less dense than the densest place on either side of
# it. Chance alone gives a single peak about a quarter of that.
_LEAST_DEPTH = 20
_DRAWS_IN_VALLEY = 4
# Numerical: these bound the cost.
_MOST_MODES = 64
_CLUSTER_COUNTS = (2, 6)
_CLUSTERED_POINTS = 1000
# Numerical: a column is a linear function of others if they leave only this share of its spread.
_COLLINEAR = 1e-6


class Cell(NamedTuple):
    """The part of the space where normals @ x <= extent."""

    rows: Array
    """The draws that lie in it."""
    normals: Array
    extent: Array


def cells(points: Array, rng: np.random.Generator) -> list[Cell]:
    """Cells that fill the space and do not overlap, each with no clear valley left in it."""
    is_new = has_moved(points)
    pending = [Cell(np.arange(len(points)), np.empty((0, points.shape[1])), np.empty(0))]
    done: list[Cell] = []
    while pending:
        cell = pending.pop(0)
        has_room = len(done) + len(pending) + 1 < _MOST_MODES
        plane = _deepest_valley(points[cell.rows[is_new[cell.rows]]], rng) if has_room else None
        sides = [_side(cell, points, *plane, sign) for sign in (1, -1)] if plane else []
        # A discrete parameter has valleys too, but no density between them.
        if sides and not any(is_flat(points[side.rows]) for side in sides):
            pending += sides
        else:
            done.append(cell)
    return done


def is_flat(points: Array) -> bool:
    """Whether one column is constant, or a linear function of others."""
    try:
        spread_given_others = np.diag(Gaussian.fit(points - points[0]).factor)
    except np.linalg.LinAlgError:
        return True
    return bool((spread_given_others <= _COLLINEAR * points.std(axis=0)).any())


def _side(cell: Cell, points: Array, normal: Array, offset: float, sign: int) -> Cell:
    rows = cell.rows[sign * (points[cell.rows] @ normal - offset) <= 0]
    return Cell(
        rows, np.vstack([cell.normals, sign * normal]), np.append(cell.extent, sign * offset)
    )


def _deepest_valley(points: Array, rng: np.random.Generator) -> tuple[Array, float] | None:
    """Its normal and its offset. It is sought along the axes, and from one cluster to another."""
    count, dimension = points.shape
    fewest, span = _FEWEST_DRAWS + _DRAWS_PER_PARAMETER * dimension, _DRAWS_IN_VALLEY
    if count <= 2 * fewest + span:
        return None
    between = _between_clusters(points[:: 1 + count // _CLUSTERED_POINTS], rng)
    directions = np.vstack([np.eye(dimension), between])
    ordered = np.sort(np.vstack([points.T, between @ points.T]), axis=1)
    spacing = (ordered[:, fewest - 1 :] - ordered[:, : 1 - fewest]) / (fewest - 1)
    # The valley at index i runs from draw i + fewest - 1 to the draw `span` further on.
    gaps = (ordered[:, span:] - ordered[:, :-span])[:, fewest - 1 : 1 - fewest] / span
    left = np.minimum.accumulate(spacing, axis=1)[:, : gaps.shape[1]]
    right = np.minimum.accumulate(spacing[:, ::-1], axis=1)[:, ::-1][:, -gaps.shape[1] :]
    # Rounded and discrete values lie on a lattice, whose gaps are no valleys.
    steps = np.diff(ordered[:dimension], axis=1)
    resolution = np.abs(directions) @ np.nan_to_num(
        steps.min(axis=1, where=steps > 0, initial=np.inf), posinf=0
    )
    sides = np.maximum(np.maximum(left, right), resolution[:, None] / _LEAST_DEPTH)
    direction, index = np.unravel_index((gaps / sides).argmax(), gaps.shape)
    if not gaps[direction, index] > _LEAST_DEPTH * sides[direction, index]:
        return None
    valley = ordered[direction, index + fewest - 1 : index + fewest + span]
    widest = np.diff(valley).argmax()
    return directions[direction], valley[widest : widest + 2].mean()


def _between_clusters(points: Array, rng: np.random.Generator) -> Array:
    """(direction, parameter): the normals of the planes that part k-means clusters."""
    scale = np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1)
    standard = (points - points.mean(axis=0)) / scale
    normals = [np.ones(len(scale))]
    for size in _CLUSTER_COUNTS:
        members = mixture.k_means(standard, size, rng)
        centres = [standard[one > 0].mean(axis=0) for one in members if one.any()]
        normals += [a - b for a, b in combinations(centres, 2)]
    return np.asarray(np.array(normals) / scale)
