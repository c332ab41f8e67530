"""Calling a function in a worker process."""

from functools import partial
from operator import attrgetter, methodcaller, truediv

import pytest

from mevid.support.processes import started
from mevid.support.threads import Workers


def test_progress_reaches_the_caller():
    amounts = []
    with started(1) as processes:
        processes.call(methodcaller("advance", 3), Workers(1, amounts.append, unit=0.5))
    assert amounts == [1.5]


def test_an_error_is_raised_in_the_caller_and_the_process_serves_on():
    with started(1) as processes:
        with pytest.raises(TypeError, match="unsupported operand"):
            processes.call(partial(truediv, 1), Workers())
        assert processes.call(attrgetter("jobs"), Workers(3)) == 3


def test_what_a_worker_prints_does_not_spoil_its_reply():
    with started(1) as processes:
        assert processes.call(partial(print, flush=True), Workers()) is None
