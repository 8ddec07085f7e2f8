import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from edgeqa.model.workers import Workers


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_many_callers_get_their_results_in_order_within_the_limit_of_threads(threads):
    workers, running, most = Workers(threads), set(), []

    def work(number):
        running.add(threading.get_ident())
        most.append(len(running))
        time.sleep(0.001)
        running.remove(threading.get_ident())
        return workers.map(abs, [-number, number])

    with ThreadPoolExecutor(6) as callers:
        results = list(callers.map(lambda count: workers.map(work, range(count)), range(12)))
    assert results == [[[number] * 2 for number in range(count)] for count in range(12)]
    assert max(most) <= threads


def test_an_error_reaches_the_caller_and_stops_the_rest():
    workers, done = Workers(2), []

    def work(number):
        done.append(1 / (number - 3))
        time.sleep(0.001)

    with pytest.raises(ZeroDivisionError):
        workers.map(work, range(100_000))
    assert len(done) < 99_999
    assert workers.map(abs, [-1]) == [1]
