"""What watching costs a run, how 5,000 moving nodes feel in a browser, and memory over time."""

import math
import os
import shutil
import statistics
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from harness import CHAIN, Figure, PeerMissingError, cpu_seconds

import tickwire as tw
from tickwire.viewer import source
from tickwire.viewer.session import Session

NODES = 5000
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Wanderer(tw.Node):
    def on_start(self):
        self.direction = self.random.uniform(0, math.tau)

    def on_clock(self):
        self.move(1)
        self.wrap()
        if (self.round + self.id) % 10 == 0:
            self.send_all("beacon")


def mobile(_config=None):
    side = math.sqrt(1000 * math.pi * NODES)
    topology = tw.Topology(1, width=side, height=side)
    for _ in range(NODES):
        topology.add_node(Wanderer())
    return source.Opened(topology, "mobile")


def chain(_config=None):
    settings = {"**.vector-recording": "true"}
    return source.Opened(tw.load(CHAIN, config="Udp", settings=settings), "chain")


@contextmanager
def serving(opener):
    """Yield a server's address, its session, and a function that tells its CPU time."""
    from tickwire.viewer.server import Server

    session = Session(opener)
    server = Server(session)
    thread = threading.Thread(target=server.serve_until_stopped)
    thread.start()
    clock = time.pthread_getcpuclockid(thread.ident)
    try:
        yield server.url, session, lambda: time.clock_gettime(clock)
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def watching(opener):
    """Yield a function that runs flat out for a page that takes each frame at once."""
    from websockets.sync.client import connect

    with serving(opener) as (url, session, cpu_time):
        origin = "/".join(url.split("/")[:3])
        with connect(f"ws{url[4:]}socket", origin=origin, proxy=None, max_size=None) as socket:
            look = '"level": "", "tab": "charts", "selected": "", "expanded": []'
            socket.send(f'{{"command": "look", {look}}}')
            socket.recv()

            def run_to(until):
                began = cpu_time()
                socket.send(f'{{"command": "run_to", "time": "{until}s"}}')
                while session.is_running or session.run.sim.now < until:
                    socket.send('{"command": "ready"}')
                    socket.recv()
                return cpu_time() - began, session.run.sim.fingerprint

            yield run_to


def flat_out(name, opener, stretch, stretches=4):
    """Both runs take turns, so that they meet the same noise."""
    plain, unwatched, watched = opener().model.sim, 0.0, 0.0
    plain.initialize()
    with watching(opener) as run_to:
        for until in range(stretch, stretch * stretches + 1, stretch):
            unwatched += cpu_seconds(lambda until=until: plain.advance(until))[0]
            seconds, fingerprint = run_to(until)
            watched += seconds
            assert fingerprint == plain.fingerprint
    title = f"Viewer flat out, {name}"
    return Figure(title, watched / unwatched, "times the cost unwatched", at_most=1.2)


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory():
    with watching(chain) as run_to:
        run_to(15)
        early = resident_megabytes()
        run_to(150)
        late = resident_megabytes()
    title = "Viewer's memory after 150 s of the UDP chain"
    return Figure(title, late / early, "times that after 15 s", at_most=1.05)


DRAW_AGAIN = """async () => {
    const app = document.getElementById("viewer").app;
    const times = [];
    for (let i = 0; i < 40; i++) {
        app.view.camera.zoom(i % 2 ? 0.99 : 1.01, 400, 300);
        app.repaint();
        times.push(await new Promise(requestAnimationFrame));
    }
    return times.slice(1).map((time, i) => time - times[i]);
}"""
PAUSE = """() => new Promise((resolve) => {
    const app = document.getElementById("viewer").app;
    const began = performance.now();
    app.on(["running"], (state) => state.running || resolve(performance.now() - began));
    app.send("pause");
})"""


def in_browser():
    from playwright.sync_api import sync_playwright

    with serving(mobile) as (url, _, _), sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
        )
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.goto(url)
        page.get_by_label("Speed").press("End")
        gaps, waits = [], []
        for _ in range(5):
            page.get_by_role("button", name="Run").click()
            page.get_by_role("button", name="Pause").wait_for()
            gaps += page.evaluate(DRAW_AGAIN)
            waits.append(page.evaluate(PAUSE))
        assert (
            page.evaluate("document.getElementById('viewer').app.view.picture.visible.length")
            == NODES
        )
    rate, wait = 1000 / statistics.mean(gaps), statistics.median(waits)
    name = f"{NODES:,} moving nodes flat out, no GPU"
    yield Figure(f"{name}: zooming", rate, "pictures/s", at_least=15)
    yield Figure(f"{name}: Pause shows after", wait, "ms", at_most=250)


def rows():
    try:
        import playwright  # noqa: F401

        import tickwire.viewer.server  # noqa: F401
    except ImportError:
        raise PeerMissingError("pip install 'tickwire[viewer]' playwright") from None
    yield memory()
    yield flat_out("UDP chain with series", chain, 15)
    yield flat_out(f"{NODES:,} moving nodes", mobile, 200)
    if shutil.which("chromium") is None:
        raise PeerMissingError("Chromium: apt-get install chromium")
    yield from in_browser()
