"""Any table with a power, and arrays; and chains that only seem to have one."""

import numpy as np
import pytest
from helpers import gaussian_chain, write_chain
from hypothesis import given, settings
from hypothesis import strategies as st
from power_runs import POWERS, exact_stones, write_revbayes

import mevid
from mevid.readers.power.stones import by_power

pytestmark = pytest.mark.filterwarnings("ignore::mevid.MevidWarning")
STONES = exact_stones(draws=120)
RNG = np.random.default_rng(0)
# On (power, walker, step).
ENSEMBLE = STONES.reshape(len(POWERS), -1, 4).swapaxes(1, 2)
POWER, WALKER, STEP = np.meshgrid(POWERS, np.arange(4), np.arange(30), indexing="ij")


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1), (2, 1, 0), (1, 2, 0), (0, 2, 1)])
@pytest.mark.parametrize(("name", "separator"), [("beta", ","), ("Inverse temperature", ";")])
def test_an_ensemble_in_any_order_of_rows(axes, name, separator):
    columns = {"step": STEP, "walker": WALKER, name: POWER, "NLL": -ENSEMBLE, "x": ENSEMBLE**2}
    flat = {name: values.transpose(axes).ravel() for name, values in columns.items()}
    runs = mevid.ingest(write_chain("table.csv", flat, separator, above="My run\n\n"))
    np.testing.assert_array_equal(runs.stone_log_likelihood, [STONES])
    assert runs.walkers == 4


def test_a_named_likelihood_and_powers_that_swap_places():
    order = RNG.permuted(np.tile(np.arange(len(POWERS)), (120, 1)), axis=1)
    fit = np.take_along_axis(STONES.T, order, axis=1)
    path = write_chain("table.txt", {"beta": POWERS[order].ravel(), "fit": fit.ravel()})
    runs = mevid.ingest(path, likelihood_column="fit")
    np.testing.assert_array_equal(runs.stone_log_likelihood, [STONES])


def test_simulated_tempering_and_an_adaptive_ladder_are_no_chains():
    adaptive = POWERS ** np.linspace(1.1, 1, 50).clip(1.05)[:, None]
    for beta in (RNG.choice(POWERS, 650), adaptive.ravel()):
        path = write_chain("table.txt", gaussian_chain(draws=650) | {"beta": beta})
        assert mevid.ingest(path).kind == "power_posterior"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("beta", RNG.normal(size=600)),
        ("beta", RNG.random(600)),
        ("beta", np.sort(RNG.random(600))),
        ("beta", RNG.random(600).round(1)),
        ("beta", RNG.normal(0.9, 0.1, 600).clip(max=1)),
        ("beta", np.repeat(RNG.random(30), RNG.multinomial(600, np.ones(30) / 30))),
        ("beta", np.full(600, 0.5)),
        ("beta", RNG.integers(2, size=600)),
        ("power", RNG.integers(2, size=600)),
        ("power", RNG.integers(4, size=600)),
        ("power", RNG.random(600)),
        ("heat", np.ones(600)),
    ],
)
def test_a_chain_with_a_parameter_of_that_name_is_a_chain(name, values):
    runs = mevid.ingest(write_chain("chain.txt", gaussian_chain(draws=600) | {name: values}))
    np.testing.assert_array_equal(runs["sample"].sel(parameter=name), [values])


def test_so_is_one_too_long_to_be_held_at_once():
    columns = gaussian_chain(draws=100_000, axes=1) | {"beta": RNG.random(100_000)}
    assert mevid.ingest(write_chain("chain.txt", columns)).sizes["draw"] == 100_000


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"power": 0 * POWER + 0.3}, "one stone"),
        ({"power": 2 * POWER}, "line 2: 2.0 is no power"),
        ({"logL": np.where(STEP == 5, -np.inf, ENSEMBLE)}, "line 7: -inf is no valid"),
        ({"logL": None, "logpost": ENSEMBLE}, "needs the log likelihood"),
        ({"weight": 1 + WALKER}, "equal weight"),
    ],
)
def test_what_gives_no_evidence_is_refused(changes, words):
    columns = {"power": POWER, "logL": ENSEMBLE} | changes
    flat = {name: values.ravel() for name, values in columns.items() if values is not None}
    with pytest.raises(mevid.MevidError, match=words):
        mevid.ingest(write_chain("table.txt", flat))


def test_limits():
    many = np.linspace(1, 0, 3000)
    with pytest.raises(mevid.MevidError, match=r"many\.p: .* limit of 2,500"):
        mevid.ingest(write_revbayes("many.p", many, -many[:, None]))
    with pytest.raises(mevid.MevidError, match="differ too much in length"):
        mevid.from_power_posterior(many[:1000], [np.zeros(10_000), *np.zeros((999, 2))])


def test_arrays_in_every_shape():
    for betas, values in [
        (POWERS, STONES),
        (POWERS[::-1], STONES[::-1].tolist()),
        (POWERS, ENSEMBLE),
        (POWERS, iter(STONES)),
        (np.tile(POWERS, 120), STONES.T.ravel()),
    ]:
        runs = mevid.from_power_posterior(betas, values)
        np.testing.assert_array_equal(runs.stone_log_likelihood, [STONES])
    ragged = mevid.from_power_posterior([0, 1], [[-np.inf, -3, -2], [-1]])
    np.testing.assert_array_equal(
        ragged.stone_log_likelihood[0], [[-1, np.nan, np.nan], [-np.inf, -3, -2]]
    )


@pytest.mark.parametrize(
    ("betas", "values", "words"),
    [
        (POWERS, STONES.T, "first axis"),
        (POWERS, ENSEMBLE.swapaxes(1, 2), "swap its last two axes"),
        ([1], STONES[:1], "one power"),
        ([1, -1], STONES[:2], "no power between"),
        ([1, 0], [[1, 2], []], "draws at every power"),
        ([1, 0], [[1, np.nan], [1, 2]], "nan is no valid"),
        ([1, 0], "ab", "array of numbers"),
    ],
)
def test_bad_arrays(betas, values, words):
    with pytest.raises(mevid.MevidError, match=words):
        mevid.from_power_posterior(betas, values)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from([0, 1e-302, 0.5, 1]), min_size=1), min_size=1))
def test_each_power_keeps_the_order_of_its_rows(blocks):
    power = np.concatenate(blocks).astype(float)
    ends = np.cumsum(list(map(len, blocks)))[:-1]
    rows = np.split(np.arange(len(power)), ends)
    stones = by_power((power[some], some) for some in rows)
    assert stones.keys() == set(power)
    for level, parts in stones.items():
        np.testing.assert_array_equal(np.concatenate(parts), np.flatnonzero(power == level))
