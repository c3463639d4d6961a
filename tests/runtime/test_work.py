from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier, Event, get_ident

import pytest

from renalmap.analysis.errors import UserError
from renalmap.analysis.work import Pool, Work


@pytest.fixture
def two_workers():
    with ThreadPoolExecutor(2) as executor:
        yield Work(Pool(executor, 2))


def test_steps_run_together_may_use_the_workers_and_come_in_order(two_workers):
    both = Barrier(2, timeout=30)

    def powers(base):
        return lambda work: (both.wait(), work.map("Raising", pow, base, [1, 2, 3]))[1]

    assert two_workers.together(powers(2), powers(3)) == [[2, 4, 8], [3, 9, 27]]


def test_with_one_worker_steps_run_in_the_calling_thread():
    with ThreadPoolExecutor(1) as executor:
        assert Work(Pool(executor, 1)).together(*[lambda _: get_ident()] * 2) == [get_ident()] * 2


def test_a_failed_step_stops_the_other_but_not_the_job(two_workers):
    started = Event()

    def fail(_):
        started.wait(30)
        raise UserError("first")

    def endless(work):
        while True:
            work.report("Going on")
            started.set()

    with pytest.raises(UserError, match="first"):
        two_workers.together(fail, endless)
    assert not two_workers.cancelled.is_set()


def test_only_the_first_unfinished_step_says_where_it_is(two_workers):
    said, spoken = [], Event()

    def first(work):
        spoken.wait(30)
        work.report("first")

    def second(work):
        work.report("unheard")
        spoken.set()
        while len(said) < 2:
            work.report("second")

    replace(two_workers, on_progress=lambda progress: said.append(progress.stage)).together(first, second)
    assert said == ["first", "second"]
