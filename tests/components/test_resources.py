import pickle

import pytest

import tickwire as tw


class User(tw.Component):
    """Holds a unit for 5 s, and frees it in one of several ways."""

    def __init__(self, resource, way="plain"):
        super().__init__()
        self.resource, self.way, self.starts = resource, way, []

    async def on_start(self):
        if self.way == "block":
            async with self.resource:
                await self.work()
            return
        await self.resource.acquire()
        if self.way == "timer":
            self.starts.append(self.now)
            self.after(5, self.resource.release)
        elif self.way == "finally":
            try:
                await self.work()
            finally:
                self.resource.release()
        else:
            await self.work()
            self.resource.release()

    async def work(self):
        self.starts.append(self.now)
        await self.sleep(5)

    def on_crash(self):
        if self.way == "on_crash":
            self.resource.release()


@pytest.mark.parametrize("way", ["plain", "block", "timer", "finally", "on_crash"])
@pytest.mark.parametrize("verb", ["crash", "shutdown", "reset"])
def test_going_down_frees_its_own_unit_and_no_other(way, verb):
    sim, resource = tw.Simulation(), tw.Resource(2)
    users = [sim.add(name, User(resource, way)) for name in "abcde"]
    sim.at(1, getattr(users[1], verb))
    sim.run()
    assert [user.starts for user in users[2:]] == [[1], [5], [6]]
    assert resource.in_use == 0


def test_a_timer_releases_the_unit_of_its_own_component():
    class Quick(User):
        async def on_start(self):
            await self.resource.acquire()
            self.after(1, self.resource.release)

    sim, resource = tw.Simulation(), tw.Resource(2)
    slow, _ = sim.add("slow", User(resource, "timer")), sim.add("quick", Quick(resource))
    sim.at(2, slow.crash)
    sim.run()
    assert resource.in_use == 0


def test_a_change_of_capacity_takes_effect():
    sim, resource = tw.Simulation(), tw.Resource(1)
    users = [sim.add(name, User(resource)) for name in "abcd"]
    sim.at(1, setattr, resource, "capacity", 3)
    sim.at(2, setattr, resource, "capacity", 1)
    sim.run()
    assert [user.starts for user in users] == [[0], [1], [1], [6]]
    with pytest.raises(tw.InputError, match="1 or more"):
        resource.capacity = 0


class Counted(tw.Resource):
    def __init__(self):
        super().__init__(1)
        self.calls = []

    async def acquire(self):
        await super().acquire()
        self.calls.append("acquire")

    def release(self):
        self.calls.append("release")
        super().release()


class Bounded(tw.Mailbox):
    def __init__(self, room):
        super().__init__()
        self.room = room

    def put(self, item):
        if len(self) < self.room:
            super().put(item)


def test_a_subclass_of_resource_is_called_cloned_and_reset():
    sim = tw.Simulation()
    user = sim.add("user", User(Counted(), "block"))
    sim.run(until=1)
    twin = user.clone().resource
    assert (type(twin), twin.calls, twin.in_use) == (Counted, ["acquire"], 0)
    sim.run(until=9)
    assert user.resource.calls == sim.branch()["user"].resource.calls == ["acquire", "release"]
    user.reset()
    assert user.resource.calls == []


def test_a_subclass_of_mailbox_keeps_its_fields_in_a_copy():
    mailbox = pickle.loads(pickle.dumps(Bounded(2)))
    for item in "abc":
        mailbox.put(item)
    assert list(mailbox.items) == ["a", "b"]
