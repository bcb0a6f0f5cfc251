import re

import pytest
from support import line_with_flow

import tickwire as tw

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

MARKUP = "</script><img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run_to(page, time, shown):
    page.get_by_label("Run to a time").fill(time)
    page.keyboard.press("Enter")
    expect(page.locator(".time")).to_have_text(shown)


def place(page, path):
    """Return where a node is on the page, once it has been drawn."""
    return page.wait_for_function(
        """(path) => {
            const { view, state } = document.getElementById("viewer").app ?? {};
            const node = view?.picture?.state.paths.indexOf(path) ?? -1;
            if (node < 0 || node >= view.picture.points.length / 2) return null;
            const [[x, y], box] = [view.picture.at(node), view.canvas.getBoundingClientRect()];
            return [box.left + x, box.top + y];
        }""",
        arg=path,
    ).json_value()


def expect_color(page, x, y, color):
    page.wait_for_function(
        """([x, y, color]) => {
            const { canvas } = document.getElementById("viewer").app.view;
            const box = canvas.getBoundingClientRect();
            const { data } = canvas.getContext("2d").getImageData(x - box.left, y - box.top, 1, 1);
            return parseInt(color.slice(1), 16) === (data[0] << 16 | data[1] << 8 | data[2]);
        }""",
        arg=[x, y, color],
    )


def drag(page, start, end, button="left"):
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.mouse.move(*end, steps=3)
    page.mouse.up(button=button)


def saved(page, choice):
    with page.expect_download() as download:
        page.get_by_label("Save").select_option(choice)
    return download.value.path()


def test_the_canvas_draws_pans_zooms_and_opens_a_host(page, serve, models):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    url = serve(models.network)
    page.goto(url)
    x, y = place(page, "client")
    expect_color(page, x - 20, y, "#3b74d9")
    page.mouse.click(x, y)
    press(page, "Crash")
    expect_color(page, x - 20, y, "#a9b4c2")
    press(page, "Light or dark")
    expect_color(page, x - 20, y, "#526075")
    drag(page, (400, 120), (450, 160))
    expect_color(page, x + 30, y + 40, "#526075")
    page.keyboard.press("Escape")
    page.mouse.move(x + 50, y + 40)
    page.mouse.wheel(0, 800)
    expect_color(page, x + 27, y + 40, "#000000")
    page.mouse.dblclick(x + 50, y + 40)
    assert place(page, "client.app[0]")[1] < place(page, "client.ppp[0]")[1]
    assert all(request.startswith(url) for request in requests)


def test_the_controls_step_run_pause_and_restart_and_an_exception_is_shown(page, serve):
    def build(seed):
        net = line_with_flow(start_time=0)
        net.at("500s", {}.__getitem__, MARKUP)
        return net

    page.goto(serve(build))
    expect(page.locator(".detail")).to_have_text("0 events")
    press(page, "Step")
    expect(page.locator(".detail")).to_have_text("1 event")
    run_to(page, "2.5s", "2.500000 s")
    run_to(page, "soon", "2.500000 s")
    expect(page.get_by_role("status")).to_contain_text("soon")
    press(page, "Run")
    press(page, "Pause")
    page.get_by_label("Speed").press("End")
    expect(page.locator(".speed")).to_have_text("flat out")
    press(page, "Run")
    expect(page.get_by_role("alert")).to_contain_text(f"KeyError: '{MARKUP}'")
    press(page, "Restart")
    expect(page.get_by_role("alert")).to_be_hidden()
    expect(page.locator(".detail")).to_have_text("0 events")


def test_a_topology_is_edited_with_the_mouse_and_its_steps_replay(page, serve, models):
    page.goto(serve(models.trio))
    press(page, "Round")
    first, second, third = (place(page, f"node[{id}]") for id in range(3))
    page.mouse.click(400, 150)
    added = place(page, "node[3]")
    assert added == pytest.approx([400, 150], abs=1)
    drag(page, added, third, "right")
    page.mouse.click(*second, button="right")
    drag(page, first, (200, 450))
    expect_color(page, 190, 450, "#3b74d9")
    page.keyboard.down("Control")
    page.mouse.click(200, 450)
    page.keyboard.up("Control")
    expect_color(page, 190, 450, "#ff0000")
    page.get_by_label("communication range").fill("20")
    run_to(page, "5", "round 5")

    faults, again = tw.Faults.load(saved(page, "steps")), models.trio(0)
    faults.apply(again)
    again.run(until=faults.until)
    assert again.fingerprint in page.locator(".detail").get_attribute("title")
    assert again.communication_range == 20
    file = saved(page, ".xml")
    for topology in (again, tw.load_topology(file.rename(file.with_suffix(".xml")))):
        assert [node.id for node in topology.nodes] == [0, 2, 3]
        assert [(link.source.id, link.destination.id) for link in topology.links] == [(2, 3)]


def test_the_inspector_has_a_tree_flows_charts_a_sequence_and_a_trace(page, serve):
    net = line_with_flow(start_time=0)
    net.host(MARKUP)
    page.goto(serve(net))
    run_to(page, "1ms", "0.001000 s")
    mark = "document.getElementById('viewer').app.view.picture.marks[0]"
    x, y = page.evaluate(f"[{mark}.x, {mark}.y]")
    page.get_by_label("The model").click(position={"x": x, "y": y})
    expect(page.locator(".details")).to_contain_text("destination port5000")
    run_to(page, "2.5s", "2.500000 s")
    press(page, MARKUP)
    expect(page.locator(".actions b")).to_have_text(MARKUP)
    assert page.locator("img").count() == 0
    press(page, "Parts of client")
    press(page, "app[0]")
    expect(page.locator(".details")).to_contain_text("3 sclient.app[0]SEND")
    page.get_by_role("tab", name="Flows").click()
    expect(page.locator(".flows")).to_contain_text("client.app[0] → server:5000330")
    page.get_by_role("tab", name="Charts").click()
    page.get_by_label("Close server.app[0] end_to_end_delay").click()
    expect(page.locator("figcaption", has_text="end_to_end_delay")).to_have_count(0)
    page.get_by_label("Add a series").fill("end_to_end")
    page.keyboard.press("Enter")
    expect(page.locator("figcaption").last).to_contain_text("end_to_end_delay")
    page.get_by_role("tab", name="Sequence").click()
    page.wait_for_function("document.getElementById('viewer').app.state.arrows?.length > 0")
    page.get_by_role("tab", name="Trace").click()
    expect(page.locator(".lines")).to_contain_text("client.app[0]on_start")
    page.locator(".trace").get_by_role("button", name="client").click()
    expect(page.locator(".lines")).not_to_contain_text("client.app[0]")


def test_an_export_replays_from_one_file(page, tmp_path):
    net, requests = line_with_flow(start_time=0), []
    net.host(MARKUP)
    net.at("5.5s", net["server"].crash)
    tw.view(net, until="10s", export=tmp_path / "run.html")
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "run.html").as_uri())
    x, y = place(page, "server")
    expect_color(page, x - 20, y, "#3b74d9")
    page.get_by_label("Time", exact=True).press("End")
    expect(page.locator(".time")).to_have_text("10.000000 s")
    expect(page.locator(".flows")).to_contain_text("server:50001164")
    expect_color(page, x - 20, y, "#a9b4c2")
    press(page, "Play")
    expect(page.locator(".time")).to_have_text(re.compile(r"^[0-5]\.\d+ s"))
    assert [url[:5] for url in requests if not url.startswith("blob:")] == ["file:"]


def test_a_model_that_cannot_be_drawn_says_why(page, serve):
    class Shy(tw.Component):
        label = property(lambda self: 1 / 0)

    sim = tw.Simulation()
    sim.add("shy", Shy())
    page.goto(serve(sim))
    expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")
