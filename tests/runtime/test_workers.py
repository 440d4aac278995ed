import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbarb.runtime.workers import in_worker, spread


@given(st.lists(st.integers()), st.integers(1, 5))
def test_results_keep_the_order_of_their_items(items, workers):
    assert spread(str, items, workers) == list(map(str, items))


def test_lanes_run_at_once_and_a_lane_starts_no_more():
    together = threading.Barrier(3, timeout=30)

    def work(_):
        together.wait()
        return in_worker(), set(spread(lambda _: threading.get_ident(), range(4), 3))

    busy, threads = zip(*spread(work, range(3), 3), strict=True)
    assert all(busy) and not in_worker()
    assert [len(used) for used in threads] == [1, 1, 1] and len(set.union(*threads)) == 3


@pytest.mark.parametrize("error", [IndexError, KeyboardInterrupt])
def test_an_error_reaches_the_caller_and_ends_the_work(error):
    started = []

    def work(item):
        started.append(item)
        raise error

    with pytest.raises(error):
        spread(work, range(100), 2)
    assert len(started) <= 2 and not in_worker()
