import pytest

import tickwire as tw
from tickwire.scenario import Scenario


def port(net):
    return net["a.app[0]"].dest_port


def test_the_first_key_wins_and_the_hidden_line_is_reported(project):
    assert port(project.build("**.destPort = 1\n*.a.app[0].destPort = 2")) == 1
    assert project.notes[0] == (
        "omnetpp.ini:2: *.a.app[0].destPort has no effect: **.destPort at omnetpp.ini:1 comes first"
    )


def test_a_config_overrides_its_parents_without_a_note(project):
    assert port(project.build("[Config A]\n**.destPort = 1", config="A")) == 1
    assert project.notes == []


def test_several_parents_are_searched_in_c3_order(project):
    ini = """[Config Base]\n**.destPort = 1\n[Left]\nextends = Base
[Right]\nextends = Base\n**.destPort = 2\n[Both]\nextends = Left, Right"""
    assert port(project.build(ini, config="Both")) == 2


def test_default_passes_over_later_lines(project):
    net = project.build("*.a.**.timeToLive = default\n**.timeToLive = 5")
    assert (net["a"].time_to_live, net["b"].time_to_live) == (32, 5)


def test_settings_come_before_the_file(project):
    assert port(project.build("**.destPort = 1", settings={"**.destPort": "2"})) == 2
    assert "matches nothing" in project.refusal(settings={"*.c.numApps": "2"})


def test_an_included_file_is_read_in_place_and_its_paths_are_its_own(project):
    project.file("sub/more.ini", '**.destPort = 3\n**.script = xmldoc("s.xml")')
    project.file("sub/s.xml", "<scenario/>")
    assert port(project.build("include sub/more.ini\n**.destPort = 4")) == 3


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff**.destPort = 9\r\n",
        "**.destPort\t=\t9#glued, café",
        "**.destPort = 4 + \\\n5",
        "**.destPort = 4 +  # a comment\n    5",
        '**.packetName = "#"\n**.destPort = 9',
        "  description = indented\n  **.destPort = 9",
    ],
)
def test_lines_may_be_typed_in_many_ways(project, text):
    assert port(project.build(text)) == 9


def test_a_range_includes_its_end_although_the_step_is_inexact(project):
    values = [run.variables["x"] for run in project.runs("**.startTime = ${x=1..4 step 0.2}s")]
    assert (len(values), values[1], values[-1]) == (16, "1.2", "4")


def test_a_range_keeps_every_digit_of_whole_numbers(project):
    runs = project.runs("seed-set = ${s=1234567..1234568}")
    assert [run.seed for run in runs] == [1234567, 1234568]


GRID = "repeat = 2\n**.destPort = ${p=1,2}\n**.startTime = ${t=5,6}s\n"


def spelt(runs):
    return " ".join(f"{r.variables['p']}{r.variables['t']}{r.repetition}" for r in runs)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", "150 151 160 161 250 251 260 261"),
        ("iteration-nesting-order = repetition,*,p", "150 250 160 260 151 251 161 261"),
        ("constraint = $p + ${t} == 7", "160 161 250 251"),
    ],
)
def test_runs_are_numbered_from_the_outermost_loop(project, more, expected):
    runs = project.runs(GRID + more)
    assert spelt(runs) == expected
    assert [run.number for run in runs] == list(range(len(runs)))
    assert [run.seed for run in runs] == [run.repetition for run in runs]


@pytest.mark.parametrize(
    ("ini", "expected"),
    [
        ("**.startTime = ${t=7,8,9 ! p}s\n**.destPort = ${p=1..3}", "170 280 390"),
        ("**.destPort = ${p=1..3}\n**.startTime = ${t=2..$p}s", "220 320 330"),
    ],
)
def test_a_variable_may_follow_or_depend_on_another(project, ini, expected):
    assert spelt(project.runs(ini)) == expected


@pytest.mark.parametrize(
    ("filter", "numbers"),
    [("3", [3]), ("0,2..3,6-7", [0, 2, 3, 6, 7]), ("$p == 2 && $repetition = 0", [4, 6])],
)
def test_a_filter_picks_runs(project, filter, numbers):
    assert [run.number for run in project.runs(GRID, filter=filter)] == numbers


def test_a_run_past_the_last_is_refused(project):
    with pytest.raises(tw.InputError, match=r"no run 8\. Its runs are 0\.\.7"):
        project.runs(GRID, filter="8")


def test_predefined_variables_have_their_values(project):
    run = project.runs("repeat = 3\n**.destPort = ${runnumber}${repetition}")[2]
    assert port(run.build()) == 22


@pytest.mark.parametrize("line", ["seed-set = 4", "seed-0-mt = 4"])
def test_repetitions_that_share_a_seed_are_reported(project, line):
    project.build(f"{line}\nrepeat = 2")
    assert project.notes[0].startswith("omnetpp.ini:1: repetitions share the seed 4")
    project.build("seed-set = ${repetition}\nrepeat = 2")
    assert project.notes == []


def test_time_options_reach_the_run(project):
    ini = "warmup-period = 7.5s\nsimtime-resolution = -2\ncpu-time-limit = 2min"
    assert project.times(project.build(ini)) == [8, 9, 10]  # 1 ms rounds to no tick
    assert project.runs(ini)[0].wall_time_limit == 120


@pytest.mark.parametrize(
    ("ini", "expected"),
    [
        ("**.vector-recording = false", set()),
        ("*.b.app[0].packetReceived:*.vector-recording = true", {"packet_received"}),
        ("**.packetSent:vector(packetBytes).vector-recording = true", {"packet_sent"}),
        ("**.endToEndDelay.statistic-recording = false\n*.b.app*.*.vector-recording = true",
         {"packet_received"}),
    ],
)  # fmt: skip
def test_recording_switches_choose_the_series(project, ini, expected):
    series = project.build(ini + "\n**.vector-recording = false").run().series
    assert {row[1] for row in series.rows()} == expected


def test_a_recording_switch_behind_a_wider_one_is_reported(project):
    project.build("**.vector-recording = false\n*.a.**.vector-recording = true")
    assert project.notes[0].startswith("omnetpp.ini:2: *.a.**.vector-recording has no effect")


def test_keys_that_match_nothing_are_listed_with_the_nearest_name(project):
    project.build("**.queu.packetCapacity = 1\n**.destAddrs = 2\n**.tcp.mss = 300")
    assert project.notes == [
        "omnetpp.ini:1: **.queu.packetCapacity matches nothing. Did you mean 'queue'?",
        "omnetpp.ini:2: **.destAddrs matches nothing. Did you mean 'destAddresses'?",
    ]


def test_load_warns_of_its_notes(project):
    with pytest.warns(UserWarning, match="matches nothing"):
        net = tw.load(project.write("*.c.numApps = 1"), seed=5)
    assert net.sim.seed == 5


def test_general_that_cannot_run_lists_the_configs(project):
    path = project.file("only.ini", "[Config One]\nnetwork = Net\n[Config Two]\nnetwork = Net")
    with pytest.raises(tw.InputError, match="One, Two"):
        Scenario(path)


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        ("\njust words", "omnetpp.ini:2: syntax error"),
        ("; comment", "Start a comment with '#'"),
        ('**.packetName = "open', "omnetpp.ini:1: syntax error: unexpected '\"'. Close the string"),
        ("include omnetpp.ini", "omnetpp.ini:1: omnetpp.ini includes itself"),
        ("include omnetp.ini", "Did you mean 'omnetpp.ini'?"),
        ("sim-time-limt = 1s", "omnetpp.ini:1: unknown option sim-time-limt. Did you mean"),
        ("sim-time-limit = 10", "omnetpp.ini:1: sim-time-limit: the unit is missing"),
        ("sim-time-limit = 1000d", "omnetpp.ini:1: sim-time-limit: 8.64e+07s is past"),
        ('scheduler-class = "cRealTimeScheduler"', "does not model"),
        ("**.destPort = ${1..1e9}", "omnetpp.ini:1: too many runs"),
        ("**.destPort = ${1..999} + ${1..999}", "omnetpp.ini:1: too many runs"),
        ("**.destPort = ${1..3 step 0}", "never ends"),
        ("**.destPort = ${3..1}", "has no values"),
        ("**.destPort = ${size=1,2} + ${sise}", "unknown variable $sise. Did you mean 'size'?"),
        ("**.destPort = ${a=1,2} + ${1 ! a}", "fewer values"),
        ("**.destPort = ${1,2", "not closed"),
        ("constraint = false", "no run meets the constraint"),
    ],
)
def test_a_bad_ini_file_is_refused_with_line_and_cause(project, ini, message):
    assert message in project.refusal(ini)


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        ("[Config A]\nextends = B\n[Config B]\nextends = A", "extends itself"),
        ("[Config A]\nextends = Bse\n[Config Base]", "no config 'Bse'. Did you mean 'Base'?"),
        ("[Config A]\nextends = B, C\n[B]\n[C]\nextends = B", "no consistent order"),
        ("[Config A]\n[Config A]", "appears twice"),
    ],
)
def test_bad_sections_are_refused(project, ini, message):
    assert message in project.refusal(ini, config="A")


def test_a_loaded_network_ends_at_its_wall_time_limit(project):
    net = project.build("cpu-time-limit = 1ms\nsim-time-limit = 10d")
    assert net.run().reason == "wall time limit reached"


def test_a_key_with_a_space_matches_nothing_as_in_omnetpp(project):
    net = project.build("*.a.app[0] sendInterval = 5s")
    assert project.times(net) == project.arrivals(*range(1, 10))
    assert project.notes == [
        "omnetpp.ini:1: *.a.app[0] sendInterval matches nothing. It has a space in it"
    ]


def test_a_misspelt_network_option_is_pointed_at(project):
    with pytest.raises(tw.InputError, match=r"ini:1: unknown option Network\. Write network"):
        Scenario(project.file("omnetpp.ini", "Network = Net"))
