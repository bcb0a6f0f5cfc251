import asyncio
import gc

import pytest

import tickwire as tw


class Script(tw.Component):
    """Runs each of some async functions as a task, and keeps what they note."""

    def __init__(self, *bodies):
        super().__init__()
        self.bodies, self.notes = bodies, []

    def on_start(self):
        for body in self.bodies:
            self.spawn(body(self))

    def note(self, what):
        self.notes.append((self.now, what))


def started(*bodies):
    sim = tw.Simulation()
    script = sim.add("script", Script(*bodies))
    sim.initialize()
    return script


def notes_of(*bodies):
    script = started(*bodies)
    script.sim.run()
    return script.notes


def later(delay, action):
    async def body(self):
        await self.sleep(delay)
        action(self)

    return body


async def value_after(self, delay, value):
    await self.sleep(delay)
    self.note(value)
    return value


def test_tasks_interleave_by_time_and_then_in_the_order_that_they_slept():
    async def ticker(self, name, period):
        for _ in range(2):
            await value_after(self, period, name)

    notes = notes_of(lambda s: ticker(s, "a", "1s"), lambda s: ticker(s, "b", 2))
    assert notes == [(1, "a"), (2, "b"), (2, "a"), (4, "b")]


def test_sleep_until_refuses_the_past():
    async def body(self):
        await self.sleep_until(3)
        await self.sleep_until(2)

    with pytest.raises(tw.InputError, match="t=2s is in the past: it is now t=3s"):
        notes_of(body)


def test_on_start_and_timers_may_be_async():
    class Both(tw.Component):
        async def on_start(self):
            await self.sleep(1)
            self.after(1, self.ring, 5)

        async def ring(self, delay):
            await self.sleep(delay)
            self.rang = self.now

    sim = tw.Simulation()
    both = sim.add("both", Both())
    sim.run()
    assert both.rang == 7


@pytest.mark.parametrize("hook", ["initialize", "on_crash", "finish"])
def test_a_hook_that_has_no_time_to_wait_cannot_be_async(hook):
    async def method(self, *_):
        pass

    sim = tw.Simulation()
    sim.at(1, sim.add("c", type("C", (tw.Component,), {hook: method})()).crash)
    with pytest.raises(TypeError, match="must be a plain `def`"):
        sim.run()


def test_a_task_can_be_awaited_before_and_after_its_end():
    async def body(self):
        task = self.spawn(value_after(self, 2, "x"))
        self.note((await task, await task, task.is_done))

    assert notes_of(body)[-1] == (2, ("x", "x", True))


def test_notify_wakes_one_and_notify_all_the_rest_and_an_early_one_is_forgotten():
    thing = object()

    async def waiter(self, name):
        await self.wait(thing)
        self.note(name)

    async def early(self):
        self.notify(thing)

    notes = notes_of(
        early,
        *[lambda s, n=n: waiter(s, n) for n in "abc"],
        later(1, lambda s: (s.notify(thing), s.note("the notifier goes on first"))),
        later(2, lambda s: s.notify_all(thing)),
    )
    assert notes == [(1, "the notifier goes on first"), (1, "a"), (2, "b"), (2, "c")]


def test_objects_are_shared_between_components_and_names_are_not():
    thing = []

    async def waiter(self, target):
        self.note(await self.wait(target, timeout=5))

    script = started(lambda s: waiter(s, thing), lambda s: waiter(s, "name"))
    script.sim.add("other", Script(later(1, lambda s: (s.notify(thing), s.notify("name")))))
    script.sim.run()
    assert script.notes == [(1, True), (5, False)]
    assert not script.sim.world.monitors.busy


def test_a_lock_is_reentrant_fair_and_freed_by_the_end_of_its_task():
    async def forgetful(self):
        await self.lock("x")
        async with self.lock("x"):
            await self.sleep(1)
        await self.sleep(1)

    async def tidy(self, name):
        async with self.lock("x"):
            await value_after(self, 1, name)

    notes = notes_of(forgetful, lambda s: tidy(s, "a"), lambda s: tidy(s, "b"))
    assert notes == [(3, "a"), (4, "b")]


@pytest.mark.parametrize(("timeout", "was_notified"), [(None, True), (2, True), (0.5, False)])
def test_wait_gives_up_the_lock_and_takes_it_again(timeout, was_notified):
    async def waiter(self):
        async with self.lock("x"), self.lock("x"):
            self.note(await self.wait("x", timeout))

    async def notifier(self):
        async with self.lock("x"):
            await self.sleep(1)
            self.notify("x")
            await self.sleep(3)

    assert notes_of(waiter, notifier) == [(4, was_notified)]


def test_only_the_holder_can_unlock():
    async def holder(self):
        await self.lock("x")
        await self.sleep(5)

    with pytest.raises(RuntimeError, match="does not hold the lock of 'x'"):
        notes_of(holder, later(1, lambda s: s.unlock("x")))


def test_first_of_gives_up_the_losers():
    async def body(self):
        slow, quick = value_after(self, 3, "slow"), value_after(self, 1, "quick")
        self.note(await tw.first_of(slow, self.sleep(2), quick))

    script = started(body)
    assert script.sim.run().time == 1
    assert script.notes == [(1, "quick"), (1, (2, "quick"))]


def test_first_of_takes_from_one_mailbox_only():
    boxes = tw.Mailbox(), tw.Mailbox()

    async def body(self):
        self.note(await tw.first_of(*(box.get() for box in boxes), value_after(self, 1, "never")))

    for box in boxes:
        box.put("letter")
    assert notes_of(body) == [(0, (0, "letter"))]
    assert [len(box) for box in boxes] == [0, 1]


def test_all_of_runs_side_by_side_and_keeps_the_order():
    async def body(self):
        self.note(await tw.all_of(value_after(self, 3, "a"), value_after(self, 1, "b")))
        self.note(await tw.all_of())

    assert notes_of(body)[2:] == [(3, ["a", "b"]), (3, [])]


def test_a_timeout_gives_back_what_was_taken_so_far():
    box, resource = tw.Mailbox(), tw.Resource()
    box.put("letter")

    async def body(self):
        with pytest.raises(TimeoutError, match="waiting for a notify of 'never'"):
            await tw.within(1, tw.all_of(box.get(), resource.acquire(), self.wait("never")))
        self.note((len(box), resource.in_use))

    assert notes_of(body) == [(1, (1, 0))]


def test_what_ends_exactly_on_the_timeout_is_in_time():
    async def body(self):
        self.note(await tw.within(2, value_after(self, 2, "x")))

    assert notes_of(body)[-1] == (2, "x")


def test_an_error_in_an_awaited_coroutine_can_be_caught():
    async def body(self):
        try:
            await tw.within(5, later(1, lambda s: 1 / 0)(self))
        except ZeroDivisionError:
            self.note("caught")

    assert notes_of(body) == [(1, "caught")]


def test_an_error_in_a_task_ends_the_run_with_its_place():
    with pytest.raises(ZeroDivisionError) as caught:
        notes_of(later(2, lambda s: 1 / 0))
    assert caught.value.__notes__ == ["in script at t=2s"]


@pytest.mark.parametrize("seed", range(5))
def test_a_resource_serves_as_the_recurrence_for_c_servers_says(seed):
    draws = tw.Simulation(seed).add("draws", tw.Component()).random
    jobs = sorted((draws.randint(0, 400), draws.randint(1, 30)) for _ in range(80))
    servers, ends = tw.Resource(3), {}

    async def job(self, number, arrival, length):
        await self.sleep(arrival)
        async with servers:
            await self.sleep(length)
        ends[number] = self.now

    notes_of(*[lambda s, n=n, j=j: job(s, n, *j) for n, j in enumerate(jobs)])
    free = [0, 0, 0]
    for number, (arrival, length) in enumerate(jobs):
        free.sort()
        free[0] = max(free[0], arrival) + length
        assert ends[number] == free[0]


def test_a_crash_cancels_tasks_and_frees_what_they_hold_or_were_just_given():
    resource = tw.Resource()

    async def user(self):
        try:
            async with resource:
                await value_after(self, 2, "served")
        finally:
            self.note("finally")

    script = started(user, user)
    other = script.sim.add("other", Script(user))
    script.sim.at(1, script.crash)
    script.sim.run()
    assert script.notes == [(1, "finally")] * 2
    assert other.notes[0] == (3, "served")
    assert resource.in_use == 0


def test_a_task_that_crashes_its_own_component_ends_at_its_next_wait():
    async def body(self):
        await self.sleep(1)
        self.crash()
        self.note("still here")
        await value_after(self, 1, "too late")

    assert notes_of(body) == [(1, "still here")]


def test_stop_holds_tasks():
    script = started(lambda s: value_after(s, 2, "x"))
    script.sim.at(1, script.stop)
    script.sim.at(5, script.resume)
    script.sim.run()
    assert script.notes == [(5, "x")]


@pytest.mark.parametrize(
    ("forget", "named"),
    [
        (lambda s: s.sleep(1), r"sleep\(\)"),
        (lambda s: s.lock("x"), "the wait for a lock"),
        (lambda s: tw.within(1, s.sleep(2)), "the wait for"),
        (lambda s: value_after(s, 1, "x"), r"value_after\(\)"),
    ],
)
def test_a_forgotten_await_is_an_error_at_its_line(forget, named):
    script = started(later(3, forget), later(4, lambda s: s.note("went on")))
    with pytest.raises(RuntimeError, match=f"{named}.* was never awaited") as caught:
        script.sim.run()
    assert __file__ in caught.value.__notes__[0]
    assert "t=3s" in caught.value.__notes__[1]
    assert script.notes == []


def test_leftovers_of_another_simulation_or_a_cancelled_task_are_not_forgotten_awaits():
    async def hoarder(self):
        kept = self.sleep(1)
        await self.wait("never")
        await kept

    started(hoarder)
    assert notes_of(hoarder, later(1, lambda s: gc.collect()), later(2, Script.crash)) == []


@pytest.mark.parametrize("delay", [0, 1])
def test_asyncio_is_refused_by_name(delay):
    async def body(self):
        await asyncio.sleep(delay)

    with pytest.raises((TypeError, RuntimeError), match="asyncio runs on the real clock"):
        notes_of(body)


def test_a_wait_is_good_for_one_await():
    async def body(self):
        wait = self.wait("x", timeout=1)
        await wait
        await wait

    with pytest.raises(RuntimeError, match="awaited before"):
        notes_of(body)


def test_a_task_that_waits_after_it_was_cancelled_is_named():
    class Machine(tw.Component):
        async def grind(self):
            try:
                await self.sleep(10)
            except BaseException:
                await self.sleep(1)

    sim = tw.Simulation()
    machine = sim.add("machine", Machine())
    sim.initialize()
    with pytest.raises(RuntimeError, match="grind of machine> was cancelled, and cannot wait"):
        machine.spawn(machine.grind()).cancel()
