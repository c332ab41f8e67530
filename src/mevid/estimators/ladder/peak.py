"""The log evidence between ladder points, and its maximum. Arrays are (run, tstep).

If f is quadratic about its minimum, the log evidence is exactly a + b beta + c log beta. That
function is put through three neighbouring points, and a cubic in log beta then bends it to the
slopes known there. The scheme and its error estimate are mevid's own; `_Stencil` has the formulas.
"""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Numerical: each grid spans one spacing of the last on either side of its best point. Five such
# grids find the maximum to a thousandth of a ladder step.
_ZOOM_FACTOR = 4
_ZOOMS = 5
_GRID = np.linspace(-1, 1, 2 * _ZOOM_FACTOR + 1)
# Tuned on benchmarks/odatse_problems.py: the slopes are used only if they differ from the fit's by
# less than this share of the change in its slope over one ladder step.
_LARGEST_BEND_SHARE = 0.5
# Tuned on benchmarks/odatse_problems.py: this share of the cubic correction counts as its error.
_ERROR_PER_CORRECTION = 0.25
# Numerical: betas that agree to this relative tolerance are the same ladder point.
_SAME_BETA = 1e-9


class Curve(NamedTuple):
    """The log evidence `value`, and the mean of f, along ladders whose `beta` rises."""

    beta: Array
    value: Array
    fx_mean: Array
    half_ndata: float
    """The slope in log beta is half_ndata - beta fx_mean."""

    @property
    def usable(self) -> Array:
        return np.asarray(np.isfinite(self.value) & (self.beta > 0))


class Point(NamedTuple):
    """A place on the curve of each run. Arrays are (run)."""

    beta: Array
    value: Array
    interpolation_error: Array
    """_ERROR_PER_CORRECTION * |h(t)|: 0 on a ladder point, and where the slopes are not used."""
    position: Array
    """The index in the ladder, with a fraction between two points."""

    @property
    def tstep(self) -> Array:
        """The ladder point at or just past beta."""
        return np.asarray(np.ceil(self.position), int)

    def at_tstep(self, values: Array) -> Array:
        """The entries of a (run, tstep) array at `tstep`."""
        return np.asarray(values[np.arange(len(values)), self.tstep])

    def sampled(self, values: Array) -> Array:
        """A (run, tstep) array at `position`, interpolated linearly in log beta."""
        runs, lower = np.arange(len(values)), np.asarray(self.position, int)
        share = self.position - lower
        return np.asarray((1 - share) * values[runs, lower] + share * self.at_tstep(values))


class _Stencil:
    """The interpolant around the ladder point `centre` of each run.

    With t = log(beta / beta[centre]):

        value(t) = value[centre] + b (exp(t) - 1) + c t + h(t)
        h(t) = t (1 - s) ((1 - s) bend[centre] - s bend[neighbour]),    s = t / t[neighbour]

    b and c make it pass through both neighbours. `bend` is the known slope in t less that of the
    terms in b and c, and the neighbour is the one on t's side. So h is the cubic Hermite
    polynomial that is 0 at the ladder points and gives the known slopes there. Arrays of t are
    (run, any number).
    """

    def __init__(self, curve: Curve, centre: Array) -> None:
        index = np.clip(centre[:, None] + [-1, 0, 1], 0, curve.beta.shape[1] - 1)
        beta, value, fx_mean = (np.take_along_axis(x, index, axis=1) for x in curve[:3])
        self.centre, self.beta, self.value = centre, beta[:, 1:2], value[:, 1:2]
        self.ends = t = np.log(beta / self.beta)[:, ::2]
        rise, x = value[:, ::2] - self.value, np.expm1(t)
        determinant = x[:, :1] * t[:, 1:] - x[:, 1:] * t[:, :1]
        self.b = (rise[:, :1] * t[:, 1:] - rise[:, 1:] * t[:, :1]) / determinant
        self.c = (x[:, :1] * rise[:, 1:] - x[:, 1:] * rise[:, :1]) / determinant
        bend = curve.half_ndata - beta * fx_mean - (self.b * beta / self.beta + self.c)
        # Slopes that would bend the fit by more than its own curvature are noise, or not slopes.
        limit = np.abs(self.b) * np.abs(t).min(axis=1, keepdims=True) * _LARGEST_BEND_SHARE
        self.bend = np.where((np.abs(bend) <= limit).all(axis=1, keepdims=True), bend, 0)

    def correction(self, t: Array) -> Array:
        """The cubic h(t)."""
        end = np.where(t < 0, self.ends[:, :1], self.ends[:, 1:])
        far = np.where(t < 0, self.bend[:, :1], self.bend[:, 2:])
        share = t / end
        return np.asarray(t * (1 - share) * ((1 - share) * self.bend[:, 1:2] - share * far))

    def rise(self, t: Array) -> Array:
        """The value at log(beta / centre's beta) = t, less the centre's."""
        return np.asarray(self.b * np.expm1(t) + self.c * t + self.correction(t))

    def point(self, t: Array) -> Point:
        beta, value = self.beta * np.exp(t), self.value + self.rise(t)
        interpolation_error = np.abs(self.correction(t)) * _ERROR_PER_CORRECTION
        offset = np.nan_to_num(
            t / np.where(t < 0, -self.ends[:, :1], self.ends[:, 1:]), posinf=0, neginf=0
        )
        return Point(
            beta[:, 0],
            value[:, 0],
            interpolation_error[:, 0],
            self.centre + offset[:, 0].clip(-1, 1),
        )


def maximum(curve: Curve, handicap: Array | float = 0) -> tuple[Point, Array]:
    """The peak of each run's curve, and where it lies: -1 at the hot end, 1 at the cold, else 0.

    The search begins at the ladder point where value - `handicap` is highest, and moves to a
    neighbour if its value is higher. The interpolant is then maximised between that point's
    neighbours. A point without two usable neighbours is an end, and is returned as it is. A run
    with no usable point gives NaN.
    """
    usable, runs = curve.usable, np.arange(len(curve.beta))
    centre = np.where(usable, curve.value - handicap, -np.inf).argmax(axis=1)
    # One step uphill, so that a curve that rises to its end is seen to.
    around = np.clip(centre[:, None] + [0, -1, 1], 0, usable.shape[1] - 1)
    heights = np.where(usable[runs[:, None], around], curve.value[runs[:, None], around], -np.inf)
    centre = around[runs, heights.argmax(axis=1)]
    edged = np.pad(usable, ((0, 0), (1, 1)))
    has_hotter, has_colder = edged[runs, centre], edged[runs, centre + 2]
    end = np.where(has_colder, np.where(has_hotter, 0, -1), 1)
    with np.errstate(all="ignore"):
        stencil = _Stencil(curve, centre)
        t, span = np.zeros((len(runs), 1)), np.abs(stencil.ends).max(axis=1, keepdims=True)
        for _ in range(_ZOOMS):
            grid = np.clip(t + span * _GRID, stencil.ends[:, :1], stencil.ends[:, 1:])
            t, span = grid[runs, stencil.rise(grid).argmax(axis=1), None], span / _ZOOM_FACTOR
        # The last step is Newton's, which the grid has brought close enough.
        below, here, above = stencil.rise(t + span * [-1, 0, 1]).T[:, :, None]
        t += span * np.nan_to_num((above - below) / (4 * here - 2 * above - 2 * below)).clip(-1, 1)
        inner = stencil.point(t)
    found = np.where(usable.any(axis=1), 1, np.nan)
    at_end = Point(
        found * curve.beta[runs, centre], found * curve.value[runs, centre], 0 * found, centre
    )
    return Point(*(np.where(end == 0, a, b) for a, b in zip(inner, at_end, strict=True))), end


def at(curve: Curve, beta: float) -> Point:
    """Each run's value at one beta, interpolated around the nearest inner point in log beta.

    It is NaN if the ladder does not reach `beta`. Between ladder points it is also NaN if fewer
    than three of them are usable.
    """
    return _at(curve, beta, *_usable_ends(curve))


def at_each(curve: Curve, betas: Array) -> list[Point]:
    """`at` for each of the betas."""
    first, last = _usable_ends(curve)
    return [_at(curve, beta, first, last) for beta in betas]


def _usable_ends(curve: Curve) -> tuple[Array, Array]:
    usable = curve.usable
    return usable.argmax(axis=1), usable.shape[1] - 1 - usable[:, ::-1].argmax(axis=1)


@np.errstate(all="ignore")
def _at(curve: Curve, beta: float, first: Array, last: Array) -> Point:
    runs, betas = np.arange(len(curve.beta)), np.full(len(curve.beta), beta)
    is_hotter = curve.beta < beta * (1 - _SAME_BETA)
    nearest = np.where(is_hotter[:, -1], last, is_hotter.argmin(axis=1)).clip(first, last)
    on_point = np.abs(curve.beta[runs, nearest] / beta - 1) < _SAME_BETA
    if on_point.all():
        return Point(betas, curve.value[runs, nearest], np.zeros(len(runs)), nearest.astype(float))
    hotter = np.maximum(nearest - 1, first)
    is_nearer = curve.beta[runs, hotter] * curve.beta[runs, nearest] > beta**2
    nearest = np.where(is_nearer & ~on_point, hotter, nearest)
    stencil = _Stencil(curve, np.clip(nearest, first + 1, last - 1))
    between = stencil.point(np.log(beta / stencil.beta))
    inside = (curve.beta[runs, first] < beta) & (beta < curve.beta[runs, last]) & (last > first + 1)
    return Point(
        betas,
        np.where(on_point, curve.value[runs, nearest], np.where(inside, between.value, np.nan)),
        np.where(on_point, 0, between.interpolation_error),
        np.where(on_point | ~inside, nearest, between.position),
    )
