import numpy as np
import pytest

from mevid.estimators.recycling.stages import find_stages


@pytest.mark.parametrize("widths", [[0.5], [0.5, 0.2], [0.1, 1.0, 0.1], [0.5, 0.0]])
def test_each_change_of_one_width_is_found_at_its_step(widths):
    true = np.column_stack([np.ones(len(widths)), widths])
    moves = np.random.default_rng(0).normal(size=(100 * len(widths), 50, 2))
    moves *= true.repeat(100, axis=0)[:, None]
    stages = find_stages(np.square(moves).sum(axis=1), np.full(len(moves), 50))
    assert stages.first_steps.tolist() == [100 * stage for stage in range(len(widths))]
    np.testing.assert_allclose(stages.widths, true, rtol=0.04)
