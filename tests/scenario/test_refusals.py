import pickle

import pytest

from tickwire import InputError
from tickwire.scenario import limits
from tickwire.scenario.modules import Module

NED = """
import inet.networklayer.configurator.ipv6.Ipv6FlatNetworkConfigurator;
network Net {
    submodules:
        configurator: Ipv4NetworkConfigurator;
        six: Ipv6FlatNetworkConfigurator;
        odd[3]: Nonesuch;
        host[50]: StandardHost;
    connections:
        for i = 0..sizeof(odd) - 1 { odd[i].pppg++ <--> host[i].pppg++; }
        host[3].pppg++ <--> { datarate = 1s; } <--> host[4].pppg++;
}
"""


def test_every_refused_place_is_listed_once(project):
    ini = '**.hasIpv6 = true\n**.numApps = 2\n**.app[*].typename = "SctpClient"'
    ini += "\nparallel-simulation = true"
    with pytest.raises(InputError) as caught:
        project.build(ini, NED)
    places = [project.shorten(str(error.place)) for error in caught.value.errors]
    assert places == [f"net.ned:{n}" for n in (6, 7, 11)] + [f"omnetpp.ini:{n}" for n in (1, 3, 4)]
    assert str(caught.value).startswith("6 things keep this scenario from running:\n")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_each_bad_command_of_a_script_is_listed(project):
    project.file("s.xml", "<s>\n<crash t='1' module='x'/>\n<crash module='a'/>\n</s>")
    refusal = project.refusal('*.manager.script = xmldoc("s.xml")\n**.sendIntervall = 1s')
    assert all(place in refusal for place in ("omnetpp.ini:2", "s.xml:2", "s.xml:3"))


@pytest.mark.parametrize(
    "ned",
    [
        "module A { submodules: h[999]: Router; } network Net { submodules: a[999]: A; }",
        "module A { submodules: l: A; r: A; } network Net { submodules: a: A; }",
        "module T { int d; submodules: c[d > 0 ? 2 : 0]: T { d = parent.d - 1; } }"
        " network Net { submodules: t: T { d = 40; } }",
        f"network Net {{ submodules: h[{limits.VECTOR_SIZE + 1}]: Router; }}",
        "network Net { connections: for i = 0..9999, for j = 0..9999 {} }",
    ],
)
def test_a_network_past_the_limits_is_refused_before_it_is_made(project, monkeypatch, ned):
    made, make = [], Module.__init__
    monkeypatch.setattr(Module, "__init__", lambda *given: made.append(make(*given)))
    assert "too many" in project.refusal("", ned)
    assert len(made) < 2000


def test_modules_of_different_sizes_are_not_taken_for_too_many(project):
    ned = "module E {} module A { submodules: e[index == 0 ? 999 : 0]: E; }"
    project.build("", ned + " network Net { submodules: a[999]: A; }")


LIKE = """
moduleinterface IBase {} moduleinterface IPart extends IBase {}
module Good like IPart {} module Heir extends Good {} module Bad {}
network Net { submodules: part: <> like IBase; }
"""


def test_a_type_must_implement_the_interface_after_like(project):
    project.build('*.part.typename = "Heir"', LIKE)
    refusal = project.refusal('*.part.typename = "Bad"', LIKE)
    assert refusal.startswith("omnetpp.ini:1: Bad does not implement IBase")


def test_ask_takes_the_default_or_asks_for_a_line(project):
    assert project.build("**.mtu = ask\n**.mtu = 99B")["a.ppp[0]"].mtu == 4470
    assert "needs a value for destPort" in project.refusal("**.destPort = ask")


def test_visualizers_and_their_keys_are_accepted_and_mentioned(project):
    ned = "import inet.visualizer.**; network Net { submodules: view: <> like IVisualizer; }"
    project.build(
        '*.view.typename = "IntegratedCanvasVisualizer"\n*.view.*.show = true\nnum-rngs = 2', ned
    )
    assert project.notes == ["accepted, since they cannot change a result: num-rngs, view"]


def doubling(kind, first, twice):
    lines = "".join(f"{kind} p{n + 1} = {twice.format(f'p{n}')};" for n in range(60))
    return f"network Net {{ {kind} p0 = {first}; {lines} }}"


@pytest.mark.parametrize(
    ("ini", "ned", "what"),
    [
        ("", doubling("object", "[1]", "[{0}, {0}]"), "items in an array"),
        ("", doubling("volatile double", "uniform(0, 1)", "{0} + {0}"), "terms in an expression"),
        ("", "network Net { connections: for i=1..3000, for j=1..3000 { a --> b; } }", "turns"),
        (
            '**.numApps = 10000\n**.app[*].typename = "UdpSink"\n**.localPort = 1',
            "network Net { submodules: host[1000]: StandardHost; }",
            "modules inside nodes",
        ),
        ("", doubling("string", '"x"', "string([{0}, {0}, {0}, {0}])"), "characters in an array"),
    ],
    ids=["arrays", "volatile", "loops", "applications", "strings"],
)
def test_a_short_file_cannot_ask_for_endless_work(project, ini, ned, what):
    assert f"too many {what}" in project.refusal(ini, ned)


def test_the_gates_of_all_modules_count_together(project, monkeypatch):
    monkeypatch.setattr("tickwire.scenario.limits.PARTS", 1000)
    ned = "module M { gates: inout g[400]; } network Net { submodules: m[3]: M; }"
    wired = ned.replace("M; }", "M; connections: for i=0..1 { m[i].g[0] <--> m[i+1].g[1]; } }")
    assert "net.ned:1: too many gates" in project.refusal("", wired)


def doubling_variables(count, first="1"):
    lines = (f"\n**.p{n} = ${{a{n + 1}=$a{n}+$a{n}}}" for n in range(count))
    return f"**.p = ${{a0={first}}}{''.join(lines)}\n"


@pytest.mark.parametrize(
    ("ini", "refusal"),
    [
        # a16 would take in two of a15, which has 2**16 - 1 characters.
        (doubling_variables(40), ":17: too many characters from ${...}"),
        (doubling_variables(40, "1..90000"), ":17: too many characters from ${...}"),
        (doubling_variables(14, "1..90000"), "too many characters in the values of all runs"),
        (doubling_variables(14) + "*.o = " + "${a14}" * 3, ":16: too many characters from"),
        (doubling_variables(14) + "constraint = " + "$a14" * 3, ":16: too many characters from"),
        ("*.o = " + "${repetition}" * 1001, ":1: too many ${...} in a line"),
        ("*.o = ${" + "1," * 100_001 + "}", ":1: too many runs"),
        ("".join(f"**.p{n} = ${{1,2}}\n" for n in range(40)), ":17: too many runs"),
    ],
    ids=range(8),
)
def test_variables_cannot_expand_without_bound(project, ini, refusal):
    assert refusal in project.refusal(ini, "network Net { object o = default(0); }")


@pytest.mark.parametrize(
    ("ini", "default", "refusal"),
    [
        ("*.o = [ONES]", "0", "omnetpp.ini:1: Net.o: too many terms"),
        ("", "[ONES]", "net.ned:2: too many terms"),
        ('*.o = readJSON("data")', "0", "data:1: too many terms"),
        ('*.o = readCSV("data")', "0", "omnetpp.ini:1: Net.o: too many cells"),
    ],
)
def test_a_huge_array_is_refused_before_it_is_parsed(project, ini, default, refusal):
    ones = "1," * 500_001 + "?"  # a parser would complain of the end
    project.file("data", f"[{ones}]")
    ned = f"network Net {{ int n = 1;\nobject o = default({default}); }}"
    assert project.refusal(ini.replace("ONES", ones), ned.replace("ONES", ones)).startswith(refusal)


def test_the_commas_in_a_string_are_no_terms(project):
    project.build(f'*.s = "{"," * 500_001}"', "network Net { string s; }")


def test_a_refused_rate_is_not_also_reported_as_missing(project):
    refusal = project.refusal("**.datarate = -1Mbps")
    assert refusal.startswith("omnetpp.ini:1: a.pppg$o[0].channel.datarate: must be 0bps or more")


def test_two_swapped_letters_get_a_suggestion(project):
    assert "Did you mean 'Router'?" in project.refusal("", "network Net { submodules: a: Ruoter; }")


def test_a_command_as_the_root_of_a_script_is_refused(project):
    refusal = project.refusal("""*.manager.script = xml("<crash t='1' module='a'/>")""")
    assert refusal.startswith("omnetpp.ini:1: <crash> is the script's root")
