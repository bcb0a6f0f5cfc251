import json
import signal
import socket
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from support import ROOT, child_environment, tickwire
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

import tickwire as tw

ECHO = ROOT / "examples" / "echo" / "omnetpp.ini"


def status(url, path=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=20)
    connection.request("GET", path or parts.path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def talk(url, origin="own"):
    origin = f"http://{urlsplit(url).netloc}" if origin == "own" else origin
    return connect(f"ws{url[4:]}socket", origin=origin, proxy=None)


def frame_with(websocket, **wanted):
    state = {}
    while not wanted.items() <= state.items():
        state |= json.loads(websocket.recv(20)).get("frame", {})
        websocket.send('{"command": "ready"}')
    return state


def test_only_the_right_token_host_and_origin_get_in(models, serve):
    url = serve(models.network)
    parts = urlsplit(url)
    assert parts.hostname == "127.0.0.1"
    assert parts.path != urlsplit(serve(models.network)).path
    assert status(url) == status(url, f"{parts.path}app.js") == 200
    assert status(url, "/") == status(url, "/guess/") == status(url, "/%C3%A9/app.js") == 403
    assert status(url, Host="elsewhere.test") == status(url, Origin="http://elsewhere.test") == 403
    assert status(url, f"{parts.path}../server.py") == 404
    for address, origin in [(url, None), (url, "http://elsewhere.test"), (f"{url[:-1]}x/", "own")]:
        with pytest.raises(InvalidStatus), talk(address, origin):
            pass


def test_garbage_and_closed_tabs_leave_the_run_alone(models, serve):
    url = serve(models.network)
    with talk(url) as first:
        first.send(b"\xff\x00")
        first.send("not json")
        first.send('{"command": "run_to", "time": "2s"}')
    with talk(url) as second, pytest.raises(ConnectionClosed):
        second.send("x" * 100_000)
        frame_with(second, time=-1)
    with talk(url) as third:
        state = frame_with(third, time=2, running=False)
    assert state["fingerprint"] == models.network(0).run(until="2s").fingerprint


def test_the_command_serves_until_ctrl_c_and_run_replays_its_steps(tmp_path):
    command = [sys.executable, "-m", "tickwire", "view", ECHO, "-c", "Echo", "--no-browser"]
    options = {"env": child_environment(), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--seed", "4"], **options) as viewer:
        try:
            with talk(viewer.stdout.readline().split()[-1]) as websocket:
                websocket.send('{"command": "run_to", "time": "1.01s"}')
                frame_with(websocket, time=1.01, running=False)
                websocket.send('{"command": "crash", "target": "router"}')
                websocket.send('{"command": "run_to", "time": "3s"}')
                fingerprint = frame_with(websocket, time=3, running=False)["fingerprint"]
                websocket.send('{"command": "save_steps"}')
                while "file" not in (message := json.loads(websocket.recv(20))):
                    pass
        finally:
            viewer.send_signal(signal.SIGINT)
        assert viewer.wait(20) == 0
    (tmp_path / "steps.faults").write_text(message["file"]["text"])
    done = tickwire("run", ECHO, "-c", "Echo", "--faults", "steps.faults", cwd=tmp_path)
    assert f"Seed 4, fingerprint {fingerprint}" in done.stdout


def test_a_port_that_is_taken_is_refused(models):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(tw.InputError, match="port"),
    ):
        tw.view(models.network, port=taken.getsockname()[1], browser=False)


def test_an_export_replaces_no_file_unasked(tmp_path):
    (tmp_path / "run.html").write_text("mine")
    done = tickwire("view", ECHO, "-c", "Echo", "--export", "run.html", cwd=tmp_path)
    assert (done.returncode, (tmp_path / "run.html").read_text()) == (2, "mine")
    assert "--overwrite" in done.stderr


def test_an_export_of_a_run_without_an_end_is_refused(models, tmp_path):
    with pytest.raises(tw.InputError, match="until"):
        tw.view(models.topology, export=tmp_path / "run.html")
    assert not list(tmp_path.iterdir())
