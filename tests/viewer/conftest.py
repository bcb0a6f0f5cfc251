import json
import shutil
import threading
import time

import pytest
from support import line, line_with_flow

import tickwire as tw
from tickwire.viewer import source
from tickwire.viewer.server import Server
from tickwire.viewer.session import Session

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Rumor(tw.Node):
    def on_clock(self):
        if self.random.random() < 0.3:
            self.send_all("psst")

    def on_selection(self):
        self.color = "#ff0000"


class Player(tw.Component):
    def __init__(self, serves=False):
        super().__init__()
        self.serves, self.racket = serves, self.add_port("racket")

    def on_start(self):
        if self.serves:
            self.racket.send(("ball", 0))

    async def process(self, data, port):
        await self.sleep(self.random.exponential(0.1))
        self.record("hits", data[1])
        port.send(("ball", data[1] + 1))


class Models:
    """One of each kind, as functions of a seed."""

    @staticmethod
    def network(seed):
        net = line(seed=seed, queue=tw.DropTailQueue(packet_capacity=5))
        return line_with_flow(net, start_time=0, send_interval=tw.exponential("7ms"))

    @staticmethod
    def topology(seed):
        topology = tw.Topology(seed, communication_range=150, round_duration="0.1s")
        for _ in range(12):
            topology.add_node(Rumor(), mobility=tw.RandomWaypointMobility(speed=40))
        return topology

    @staticmethod
    def trio(seed):
        topology = tw.Topology(seed, running=False)
        for x in (100, 180, 500):
            topology.add_node(Rumor(), x, 200)
        return topology

    @staticmethod
    def components(seed):
        sim = tw.Simulation(seed)
        ping, pong = sim.add("ping", Player(serves=True)), sim.add("pong", Player())
        ping.racket.connect(pong.racket, delay="50ms")
        return sim


class Tab:
    """Does what a page does, without a browser."""

    def __init__(self, session):
        self.session, self.state, self.notices, self.files = session, {}, [], []
        self.frame_count = 0
        self.page = session.open_page(self._receive)
        self.refresh()

    def _receive(self, text):
        message = json.loads(text, parse_constant=pytest.fail)
        self.state |= message.get("frame", {})
        self.frame_count += "frame" in message
        self.notices += [message["notice"]] if "notice" in message else []
        self.files += [message["file"]["text"]] if "file" in message else []

    def __getitem__(self, field):
        return self.state[field]

    def send(self, command, **fields):
        self.session.receive(self.page, json.dumps({"command": command, **fields}))
        self.refresh()

    def refresh(self):
        self.session.receive(self.page, '{"command": "ready"}')
        return self.session.turn()

    def look(self, **changes):
        self.send(
            "look", **{"level": "", "tab": "inspect", "selected": "", "expanded": [], **changes}
        )

    def wait(self):
        deadline = time.monotonic() + 60
        while self["running"] and not self["held"]:
            assert time.monotonic() < deadline
            time.sleep(min(0.03, max(0, self.refresh())))

    def run_to(self, time):
        self.send("run_to", time=time)
        self.wait()

    def table(self, field, title):
        return next(table["rows"] for table in self[field] if table["title"] == title)


def session_of(model, until=None):
    model = source.from_function(model) if callable(model) else source.from_model(model)
    return Session(source.limited(model, until))


@pytest.fixture
def models():
    return Models


@pytest.fixture
def watch():
    """Return a function that opens a tab on a model, a build function or a session."""
    return lambda it, until=None: Tab(it if isinstance(it, Session) else session_of(it, until))


@pytest.fixture
def serve():
    running = []

    def start(model):
        server = Server(model if isinstance(model, Session) else session_of(model))
        thread = threading.Thread(target=server.serve_until_stopped, daemon=True)
        thread.start()
        running.append((server, thread))
        return server.url

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join(20)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("there is no chromium on PATH: apt-get install chromium")
    with playwright.sync_playwright() as driver:
        playwright.expect.set_options(timeout=15_000)
        yield driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1200, "height": 640}), []
    page.on("pageerror", lambda error: errors.append(error.stack))
    yield page
    page.close()
    assert not errors
