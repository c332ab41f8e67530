import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.power_problems import schedule
from mevid.estimators.power.schedule import missing_powers, whole_schedule

ALPHAS = st.sampled_from([0.2, 0.25, 0.3, 0.4, 1.0])


@settings(max_examples=60)
@given(st.integers(6, 300), ALPHAS, st.floats(0, 1))
def test_a_missing_power_is_found_from_six_digits(steps, alpha, where):
    power = schedule(steps, alpha)[::-1]
    printed, lost = np.array([float(f"{one:g}") for one in power]), 1 + int(where * (steps - 2))
    assert not len(missing_powers(printed))
    np.testing.assert_allclose(missing_powers(np.delete(printed, lost)), [power[lost]], rtol=1e-3)


def test_other_ladders_lack_nothing():
    by_hand = np.array([0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1])
    geometric = [np.append(0, np.geomspace(1e-4, 1, count)) for count in range(2, 40)]
    assert not any(len(missing_powers(power)) for power in (by_hand, *geometric))


@settings(max_examples=150)
@given(st.integers(3, 500), ALPHAS, st.integers(1, 500))
def test_four_decimals_show_whether_a_run_has_ended(steps, alpha, lost):
    power = schedule(steps, alpha)[::-1]
    printed, lost = power[:-1].round(4), min(lost, steps - 1)
    np.testing.assert_allclose(whole_schedule(printed, 7e-5), power, atol=2e-4)
    for unfinished in (printed[1:], printed[:-1], printed[lost:], printed[:-lost]):
        assert whole_schedule(unfinished, 7e-5) is None
