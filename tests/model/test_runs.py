"""A variable that is not there is an error, unless the caller says that it may be absent."""

import numpy as np
import pytest

from mevid import MevidError
from mevid.model.kinds import TEMPERED
from mevid.model.runs import Runs

RUN = Runs.one(TEMPERED, beta=[0, 0.5, 1], log_z=[0, -1, -2], source_format="test")


@pytest.mark.parametrize("name", ["acceptance", "ndata", "log_evidence"])
def test_absence_is_an_error(name):
    with pytest.raises(MevidError, match=name):
        RUN[name]


def test_only_what_a_source_gives_can_be_optional():
    np.testing.assert_array_equal(RUN.optional("acceptance"), np.full((1, 3), np.nan))
    np.testing.assert_array_equal(RUN.optional("log_z"), [[0, -1, -2]])
    with pytest.raises(MevidError, match="log_evidence"):
        RUN.optional("log_evidence")
