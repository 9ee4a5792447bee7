"""Slow work: its outcome, its progress, cancelling it, and its turns with the frames."""

import threading

import pytest

import sim
from sim.jobs import Jobs


def failing(_):
    raise sim.InputError("no good")


def endless(progress):
    while True:
        progress(0.5, "Working")


def test_an_outcome_comes_once_on_the_thread_that_asks_for_it():
    jobs, told = Jobs(), []
    started = [jobs.start("A", lambda _: threading.current_thread()), jobs.start("B", failing)]
    for job in started:
        jobs.when_done(job, told.append, lambda error: told.append(str(error)))
        assert job.wait(30)
    assert (told, jobs.busy) == ([], True)
    jobs.deliver(), jobs.deliver()
    worker, message = told
    assert (worker is threading.current_thread(), message, jobs.busy) == (False, "no good", False)


def test_a_script_gets_its_outcome_at_once():
    jobs, told = Jobs(inline=True), []
    jobs.when_done(jobs.start("A", lambda _: 7), told.append, pytest.fail)
    assert told == [7]


def test_a_fault_in_the_work_is_not_taken_for_bad_input():
    jobs = Jobs(inline=True)
    with pytest.raises(ZeroDivisionError):
        jobs.when_done(jobs.start("A", lambda _: 1 / 0), pytest.fail, pytest.fail)


def test_cancelled_work_ends_and_tells_nobody_and_all_ends_with_the_program():
    with Jobs() as jobs:
        first, second = jobs.start("A", endless), jobs.start("B", endless)
        jobs.when_done(first, pytest.fail, pytest.fail)
        first.cancel()
        assert first.wait(30)
        jobs.deliver()
        assert (jobs.busy, second.done) == (False, False)
    assert second.wait(30)


def test_a_job_that_reports_during_a_frame_waits_for_its_end():
    jobs, in_frame, passed = Jobs(), threading.Event(), threading.Event()

    def work(progress):
        in_frame.wait(30)
        progress(0.25, "Working")
        passed.set()

    job = jobs.start("A", work)
    with jobs.held():
        in_frame.set()
        assert not passed.wait(0.1)
    assert passed.wait(30)
    assert (job.fraction, job.label) == (0.25, "Working")
