import pytest
from support import ROOT, python
from typer.testing import CliRunner

from tickwire.cli.app import app
from tickwire.simulation.display import Display

CONFIGS = """**.nonsense = 1
[Config Base]
*.b.numApps = 2
[Config Sizes]
**.messageLength = ${size=1..30}B
**.app[0].messageLength = 5B
repeat = 2
[Config Six]
extends = Base
**.app[1].typename = "UdpSink"
**.app[1].localPort = 8
**.hasIpv6 = ${false, true}
"""


def call(project, ini, command, *arguments):
    result = CliRunner().invoke(app, [command, str(project.write(ini)), *arguments])
    return result.exit_code, [
        " ".join(line.split()) for line in project.shorten(result.output).splitlines()
    ]


def test_check_lists_configs_runs_refusals_and_idle_lines(project):
    status, lines = call(project, CONFIGS, "check")
    assert status == 2
    assert lines == [
        "Incomplete, and only a base for other configs: Base",
        "General ok 1 run",
        "Sizes ok 60 runs over $size (tried 10 of its 30 points)",
        "note: omnetpp.ini:19: **.app[0].messageLength has no effect:"
        " **.messageLength at omnetpp.ini:18 comes first",
        "Six refused 2 runs over $0",
        "error: omnetpp.ini:25: a.hasIpv6 = true asks for what tickwire does not model."
        " Leave it out, or make it false",
        "note: omnetpp.ini:1: **.nonsense matches nothing. No module has a parameter nonsense",
        "2 of 3 configs can run",
    ]


def test_check_succeeds_if_the_chosen_runs_can_run(project):
    assert call(project, CONFIGS, "check", "-c", "Six", "-r", "0")[0] == 0


def test_check_finds_ned_files_on_the_given_path(project, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("ned")
    (elsewhere / "far.ned").write_text("network Far {}")
    assert call(project, "network = Far", "check")[0] == 2
    assert call(project, "network = Far", "check", "-n", str(elsewhere))[0] == 0


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (
            "mtu",
            [
                "a.ppp[0].ppp.mtu = 1024B # omnetpp.ini:1: *.a.**.mtu",
                "b.ppp[0].ppp.mtu = 4470B # default",
            ],
        ),
        (
            "Net.a.app[*].send*",
            ["a.app[0].sendInterval = 1s + exponential(0.25s) # omnetpp.ini:2: **.sendInterval"],
        ),
        ("b.*.channel.delay", ["b.pppg$o[0].channel.delay = 0.001s # net.ned:9"]),
        ("b.app[0].typename", ['b.app[0].typename = "UdpSink" # omnetpp.ini:13']),
    ],
)
def test_explain_shows_values_and_the_lines_that_set_them(project, pattern, expected):
    ini = "*.a.**.mtu = 1KiB\n**.sendInterval = 1s + exponential(1s / 4)"
    assert call(project, ini, "explain", pattern) == (0, expected)


def test_explain_also_helps_with_a_refused_scenario(project):
    status, lines = call(project, "**.hasIpv6 = true", "explain", "a.hasIpv6")
    assert (status, lines[0]) == (2, "a.hasIpv6 = true # omnetpp.ini:1: **.hasIpv6")


def test_display_strings_give_places_and_icons(project):
    ned = """
    module Box { double x = default(7); @display("i=misc/cloud;p=1,2"); }
    network Net { submodules:
        one: Box { @display("p=$x,"); }
        grid[3]: Box { @display("p=10,20,m,2,5,6"); }
    }"""
    display = project.build("", ned).sim.world.shared(Display)
    assert list(display.places.values()) == [(7, 2), (10, 20), (15, 20), (10, 26)]
    assert display.icons["grid[2]"] == "misc/cloud"


def test_the_page_of_types_is_current():
    page = python(str(ROOT / "validation" / "inet_types.py"), "--page").stdout
    assert page == (ROOT / "docs" / "inet-types.md").read_text(encoding="utf-8")


def test_check_does_not_repeat_a_list_of_errors(project):
    status, lines = call(project, "**.hasIpv6 = true\n**.hasGn = true\n[Config Too]", "check")
    assert status == 2
    assert lines[3:5] == ["Too refused 1 run", "the same errors as General"]
