import os
import signal
import sys
import threading
import time
from functools import partial
from itertools import count, islice

import pytest

from monitor.errors import SeepageError
from monitor.processes.child import Failure, NextStage, ResourceLimits
from monitor.processes.pool import ProcessPool

LIMITS = ResourceLimits(seconds=1, memory=200 * 1024 * 1024)


def behave(item):
    match item:
        case "hang":
            time.sleep(60)
        case "crash":
            os.kill(os.getpid(), signal.SIGABRT)
        case "exhaust memory":
            return len(bytearray(2 * LIMITS.memory))
        case "raise":
            raise ValueError("a confidential word")
        case "slow":
            time.sleep(0.1)
            return os.getpid()
        case ("later", stage):
            return NextStage(partial(behave, stage))
        case "now":
            return time.monotonic()
        case "pid":
            return os.getpid()
    return item


def results(pool, items):
    return [result for _, result in pool.map(items)]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def pool():
    with ProcessPool(behave, size=2, limits=LIMITS) as pool:
        yield pool


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        ("hang", "took longer than 1 seconds"),
        ("crash", "crashed its reader"),
        pytest.param(
            "exhaust memory", "of memory", marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
        ),
        ("raise", "ValueError"),
    ],
)
def test_an_item_that_goes_wrong_costs_only_itself(pool, item, reason):
    outcomes = results(pool, [*range(300), item, *range(300, 400)])
    failure = outcomes.pop(300)
    assert isinstance(failure, Failure)
    assert reason in failure.reason
    assert "confidential" not in failure.reason
    assert outcomes == list(range(400))


def test_an_item_that_goes_wrong_in_a_later_stage_costs_only_itself(pool):
    outcomes = results(pool, [("later", item) for item in [*range(300), "crash", *range(300, 400)]])
    assert "crashed" in outcomes.pop(300).reason
    assert outcomes == list(range(400))


def test_a_later_stage_waits_for_the_rest_of_its_batch():
    with ProcessPool(behave, size=1) as pool:
        times = results(pool, [("later", "now"), "now"] * 200)
    assert any(waited > next_item for waited, next_item in zip(times[::2], times[1::2], strict=True))


def test_an_endless_stream_is_drawn_only_a_little_ahead(pool):
    items = count()
    assert [result for _, result in islice(pool.map(items), 1000)] == list(range(1000))
    assert next(items) < 2000
    assert results(pool, ["the next stream"]) == ["the next stream"]


def test_heavy_items_after_light_ones_are_shared_out(pool):
    assert len(set(results(pool, [*range(130), *["slow"] * 10])[130:])) == 2


def test_items_and_results_larger_than_a_pipe_pass(pool):
    items = [bytes([number]) * 3_000_000 for number in range(6)]
    assert results(pool, items) == items


def test_closing_ends_a_child_in_the_middle_of_an_item():
    with ProcessPool(behave, size=2) as pool:
        _, pid = next(pool.map(["pid", "hang", "hang"]))
    assert not is_running(pid)


def test_a_program_with_threads_gets_children_too():
    outcomes = []

    def work():
        with ProcessPool(behave) as pool:
            outcomes.extend(results(pool, ["crash", 1]))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    assert outcomes[1:] == [1]


def test_a_caller_is_served_while_another_keeps_every_child_busy():
    def stuck():
        yield from ["hang", "hang"]
        all_busy.set()

    def wait_in_vain():
        with pytest.raises(SeepageError):  # once the pool is closed
            results(pool, stuck())

    all_busy = threading.Event()
    with ProcessPool(behave, size=2) as pool:
        blocked = threading.Thread(target=wait_in_vain)
        blocked.start()
        assert all_busy.wait(60)
        assert results(pool, range(200)) == list(range(200))
        assert blocked.is_alive()
    blocked.join()
