import pytest

import tickwire as tw

CONFIGURATOR = "configurator: Ipv4NetworkConfigurator;"
WIRE = "channel Wire extends DatarateChannel { datarate = default(1Mbps); }"


def network(submodules, connections="", head=""):
    body = f"submodules: {CONFIGURATOR} {submodules} connections allowunconnected: {connections}"
    return f"{WIRE} network Net {{ {head} {body} }}"


def neighbors(net):
    return sorted(f"{link.a.host.path}-{link.b.host.path}" for link in net.links)


def test_loops_conditions_and_groups_make_the_links(project):
    connections = """
        for i=0..n-1, for j=i+1..n-1, if i + j != 3 { h[i].pppg++ <--> Wire <--> h[j].pppg++; }
        if exists(extra) { extra.pppg++ <--> Wire <--> h[0].pppg++; }
        h[i].pppg++ <--> Wire <--> hub.pppg++ for i=0..sizeof(h)-1, if i % 3 == 0;"""
    modules = "h[n]: Router; hub: Router; extra: Router if n > 4;"
    net = project.build("*.n = 4", network(modules, connections, "int n;"))
    assert neighbors(net) == [
        *("h[0]-h[1]", "h[0]-h[2]", "h[0]-hub", "h[1]-h[3]", "h[2]-h[3]", "h[3]-hub")
    ]


def test_a_link_passes_through_compound_modules_and_its_delays_add_up(project):
    ned = """
        module Room { gates: inout up; submodules: pc: StandardHost;
                      connections: pc.pppg++ <--> { delay = 1ms; } <--> up; }
        module Floor { gates: inout up[]; submodules: room[sizeof(up)]: Room;
                       connections: for i=0..sizeof(up)-1 { room[i].up <--> up++; } }
    """ + network(
        "f: Floor; r: Router;",
        "for i=1..2 { f.up++ <--> Wire { delay = i * 2ms; } <--> r.pppg++; }",
    )
    net = project.build("", ned)
    assert neighbors(net) == ["r-f.room[0].pc", "r-f.room[1].pc"]
    delays = [channel.delay for link in net.links for channel in link.channels]
    assert delays == pytest.approx([0.003, 0.003, 0.005, 0.005])


def test_one_way_connections_give_each_direction_its_own_channel(project):
    connections = """a.pppg$o++ --> { datarate = 1Mbps; per = 0.5; } --> b.pppg$i++;
                     a.pppg$i++ <-- { datarate = 2Mbps; } <-- b.pppg$o++;"""
    net = project.build("", network("a: Router; b: Router;", connections))
    there, back = net["a.ppp[0]"].channel, net["b.ppp[0]"].channel
    assert (there.rate, there.packet_error_rate) == (1e6, 0.5)
    assert (back.rate, back.packet_error_rate) == (2e6, 0)


@pytest.mark.parametrize(
    ("ini", "head", "rates"),
    [
        ("", "**.channel.datarate = 5Mbps;", (5e6, 5e6)),
        ("**.channel.datarate = 6Mbps", "**.datarate = default(5Mbps);", (6e6, 6e6)),
        ("*.b.pppg$o[0].channel.datarate = 7Mbps", "", (1e6, 7e6)),
    ],
)
def test_a_wildcard_sets_a_channels_rate(project, ini, head, rates):
    net = project.build(
        ini, network("a: Router; b: Router;", "a.pppg++ <--> Wire <--> b.pppg++;", head)
    )
    assert (net["a.ppp[0]"].channel.rate, net["b.ppp[0]"].channel.rate) == rates


LEVELS = ["own", "body", "lan", "lan_body", "net"]


def hop_limit(project, ini="", **values):
    own, body, lan, lan_body, net = (
        f"{path}ipv4.ip.timeToLive = {values[level]};" if level in values else ""
        for level, path in zip(LEVELS, ["", "", "pc.", "pc.", "**."], strict=True)
    )
    ned = f"module Pc extends StandardHost {{ {own} }}"
    ned += f"module Lan {{ {lan} submodules: pc: Pc {{ {body} }} }}"
    ned += network(f"lan: Lan {{ {lan_body} }}", head=net)
    return project.build(ini, ned)["lan.pc"].time_to_live


@pytest.mark.parametrize("first", range(4))
def test_the_nearest_value_wins_and_the_farthest_default(project, first):
    near, far = LEVELS[first : first + 2]
    assert hop_limit(project, **{near: 1, far: 2}) == 1
    assert hop_limit(project, **{near: "default(1)", far: "default(2)"}) == 2
    assert hop_limit(project, "**.timeToLive = 3", **{near: "default(1)"}) == 3
    assert hop_limit(project, "**.timeToLive = 3", **{far: 2}) == 2
    assert "gives it a fixed value" in project.notes[0]


def test_expressions_see_their_own_module_its_parent_and_its_index(project):
    ned = "module Pc extends StandardHost { int hops; ipv4.ip.timeToLive = this.hops + 1; }"
    ned += network(
        "pc[3]: Pc { hops = parent.base + index * sizeof(this); }", head="int base = 10;"
    )
    net = project.build("", ned)
    assert [host.time_to_live for host in net.hosts] == [11, 14, 17]


def test_like_takes_its_type_from_a_parameter_the_ini_file_or_a_default(project):
    modules = """a: <kind> like INetworkNode; b[2]: <default("StandardHost")> like INetworkNode;
                 c: <default("")> like INetworkNode if typename != "";"""
    net = project.build(
        "*.b[1].typename = Router",
        network(modules, head='string kind = firstAvailable("No", "Router");'),
    )
    assert {host.path: host.forwarding for host in net.hosts} == {
        "a": True,
        "b[0]": False,
        "b[1]": True,
    }


def test_a_network_inherits_submodules_connections_and_inner_types(project):
    ned = f"""network Base {{ types: {WIRE} submodules: {CONFIGURATOR} a: Router; b: Router;
                              connections: a.pppg++ <--> Wire <--> b.pppg++; }}
              network Net extends Base {{ submodules: c: Router;
                              connections: c.pppg++ <--> Wire <--> b.pppg++; }}"""
    assert neighbors(project.build("", ned)) == ["a-b", "b-c"]


@pytest.mark.parametrize(
    ("folder", "ini", "listing"),
    [("src", "", ""), ("lib", "", "simulations\nlib"), ("../far", "ned-path = .;../../far", "")],
)
def test_packages_are_found_as_projects_lay_them_out(project, folder, ini, listing):
    node = "package my.nodes; import inet.nodes.inet.Router; module Core extends Router {}"
    project.file(f"p/{folder}/nodes/Core.ned", node)
    project.file("p/simulations/decoy.ned", "package decoy; module Core {}")
    project.file(
        "p/simulations/n.ned",
        "package my.sims; import my.nodes.Core; import no.such.Type;"
        "import inet.networklayer.configurator.ipv4.*;"
        f"network Net {{ submodules: {CONFIGURATOR} core: Core; }}",
    )
    if listing:
        project.file("p/.nedfolders", listing)
    net = tw.load(project.file("p/simulations/omnetpp.ini", f"network = my.sims.Net\n{ini}"))
    assert net["core"].forwarding


def test_properties_and_comments_are_passed_over(project):
    head = '@display("a;(b"); @statistic[s](source=f(g(x)); title=it\'s); // network Not {\n'
    assert project.build("", network("a: Router { @display(); };", head=head))["a"].forwarding


TWO = "a: Router; b: Router;"


@pytest.mark.parametrize(
    ("ned", "message"),
    [
        ("network Net {\n int a = 1\n int b; }", "net.ned:3: syntax error: unexpected 'int'. Is a"),
        ("netwrok Net {}", "net.ned:1: syntax error: unexpected 'netwrok'. Did you mean 'network'"),
        ("network Nett {}", "no NED file defines the network Net. Did you mean 'Nett'?"),
        (network("\na: Ruoter;"), "net.ned:2: the type Ruoter is unknown"),
        (network("a: Router { numAps = 1; }"), "no parameter numAps. Did you mean 'numApps'?"),
        (network("", head="\nint n;"), "net.ned:2: Net (Net) needs a value for n"),
        (network("", head="double t @unit(s) = 1m;"), "Net.t: cannot convert m to s"),
        (network("", head="int a = b; int b = a;"), "refers to itself"),
        (network("a[-1]: Router;"), "the size of Net.a: -1 is negative"),
        (network("a[1000000000]: Router;"), "too many elements"),
        (network("inner: Net;"), "Does Net contain itself?"),
        ("network Net extends Net {}", "extends itself"),
        ("simple Tic {}" + network("t: Tic;"), "written in C++"),
        (network(TWO, "\na.pppg++ <--> Wire <--> c.pppg++;"), "net.ned:2: Net has no submodule c"),
        (network(TWO, "a.ppg++ <--> Wire <--> b.pppg++;"), "Did you mean 'pppg'?"),
        (network(TWO, "a.pppg[0] <--> Wire <--> b.pppg++;"), "there is no gate a.pppg[0]"),
        (network(TWO, "a.pppg++ --> Wire --> b.pppg++;"), "not an output gate"),
        (network(TWO, "\na.pppg++ <--> Wire --> b.pppg++;\n"), "net.ned:2: the arrows"),
        (network(TWO, "a.pppg++ <--> b.pppg++;"), "0 channels with a data rate"),
        (network(TWO, "a.pppg$o++ --> Wire --> b.pppg$i++;"), "Connect both $o and $i"),
        (network(TWO, "for i=0..1e12 { a.pppg++ <--> b.pppg++; }"), "too many turns"),
        (
            network(TWO, "a.pppg++ <--> Wire <--> b.pppg++; a.pppg[0] <--> Wire <--> b.pppg++;"),
            "a.pppg[0] is already connected",
        ),
        (
            network(TWO, "a.pppg++ <--> {\ndatarate = -1Mbps; } <--> b.pppg++;"),
            "net.ned:2: a.pppg$o[0].channel.datarate: must be 0bps or more",
        ),
        ("module M { gates: inout g; } network Net { submodules: m: M; }", "m.g is not connected"),
        ("network Net { submodules: a: Router; }", "there is no Ipv4NetworkConfigurator"),
        (
            "module Pc extends Router { submodules:\n x: Router; }" + network("a: Pc;"),
            "net.ned:2: Pc adds to the inside of Router",
        ),
    ],
    ids=lambda text: text[-24:],
)
def test_a_bad_ned_file_is_refused_with_line_and_cause(project, ned, message):
    assert message in project.refusal("", ned)


def test_a_missing_import_is_named(project):
    project.file("n.ned", "network Net { submodules: a: Router; }")
    with pytest.raises(tw.InputError, match=r"import inet\.node\.inet\.Router;"):
        tw.load(project.file("omnetpp.ini", "network = Net"))


def test_a_body_sees_its_parents_names_where_it_has_none_of_its_own(project):
    ned = network("a: Router { numPppInterfaces = n; }", head="int n = 2;")
    assert len(project.build("", ned)["a"].interfaces) == 2


def test_an_xml_path_can_name_the_module(project):
    project.file("ports.xml", "<all><h name='a' port='8'/><h name='b' port='9'/></all>")
    path = "/all/h[@name=$PARENTMODULE_NAME]"
    net = project.build(f'**.localPort = int(xmlattr(xmldoc("ports.xml", "{path}"), "port"))')
    assert [net[f"{host}.app[0]"].local_port for host in "ab"] == [8, 9]


def test_an_expression_can_name_the_parts_of_a_built_in_node(project):
    size = "parent.ppp[0].ppp.mtu / 10 * sizeof(parent.app) * (exists(parent.mobility) ? 0 : 1)"
    net = project.build(f"*.a.**.mtu = 900B\n**.messageLength = {size}")
    assert project.times(net) == project.arrivals(*range(1, 10))


def test_a_gate_size_in_a_body_sees_its_parents_names_as_in_omnetpp_5(project):
    ned = network("a: Router { gates: pppg[n]; }", head="int n = 3;")
    assert len(project.build("", ned)["a"].interfaces) == 3


@pytest.mark.parametrize(
    "way", ["a.pppg[0] <--> {} <--> c.pppg++", "c.pppg++ <--> {} <--> a.pppg[0]"]
)
def test_reconnect_takes_a_gate_from_its_earlier_connection(project, way):
    again = way.format("Wire { @reconnect; }")
    ned = network("a: Router; b: Router; c: Router;", f"a.pppg++ <--> Wire <--> b.pppg++; {again};")
    assert neighbors(project.build("", ned)) == ["a-c"]


@pytest.mark.parametrize(("body", "is_there"), [(";", True), ("{ @omittedTypename(-); }", False)])
def test_an_interface_names_the_type_for_an_empty_typename(project, body, is_there):
    types = "moduleinterface I { @omittedTypename(Spare); } module Spare extends Router like I {}"
    net = project.build('*.a.typename = ""', types + network(f"a: <> like I {body}"))
    assert ("a" in net.sim) == is_there


def test_a_property_may_have_a_space_after_its_sign(project):
    ned = network("a: Router { numPppInterfaces = t / 1s; }", head="double t @ unit(s) = 2000ms;")
    assert len(project.build("", ned)["a"].interfaces) == 2


def test_a_project_may_call_its_package_ned(project):
    project.file(
        "ned/n.ned", "package ned; import inet.**; module M {} network Net { submodules: m: M; }"
    )
    assert not tw.load(project.file("omnetpp.ini", "network = ned.Net")).links


@pytest.mark.parametrize(
    ("ned", "message"),
    [
        ("import lte.Upf;" + network("u: Upf;"), "net.ned:1: no NED file defines lte.Upf"),
        ("module Net\n  submodules:\nendmodule", "This is the NED of OMNeT++ 3"),
    ],
)
def test_a_file_for_another_framework_or_release_is_told_so(project, ned, message):
    assert message in project.refusal("", ned)
