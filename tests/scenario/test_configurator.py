"""INET's configurators, routing files, ARP and RIP as a scenario sets them."""

import pickle

import pytest
from support import drops, series

NED = """
import inet.node.ethernet.*; import inet.networklayer.configurator.ipv4.*;
network Net {
    submodules:
        configurator: <default("Ipv4NetworkConfigurator")> like IL3NetworkConfigurator;
        pc[3]: StandardHost;
        sw: EthernetSwitch;
        west: Router; north: Router; east: Router;
        server: StandardHost;
    connections:
        pc[2].ethg++ <--> Eth100M <--> sw.ethg++;
        west.ethg++ <--> Eth100M <--> sw.ethg++;
        pc[1].ethg++ <--> Eth100M <--> sw.ethg++;
        pc[0].ethg++ <--> Eth100M <--> sw.ethg++;
        west.ethg++ <--> Eth10M <--> east.ethg++;
        west.ethg++ <--> Eth1G <--> north.ethg++;
        north.ethg++ <--> Eth1G <--> east.ethg++;
        east.ethg++ <--> Eth1G <--> server.ethg++;
}
""".replace(
    "import inet.node.e",
    "import inet.networklayer.configurator.contract.IL3NetworkConfigurator; import inet.node.e",
)
PING = """
sim-time-limit = 70s
*.pc[0].numApps = 1
*.pc[0].app[0].typename = "PingApp"
*.pc[0].app[0].destAddr = "server"
*.pc[0].app[0].startTime = 69s
"""
ANY = "<interface hosts='**' address='10.x.x.x' netmask='255.x.x.x'/>"


def config(*elements):
    return f'*.configurator.config = xml("<config>{"".join(elements)}</config>")\n'


def addresses(net, *names):
    return [f"{i.address}/{i.subnet.length}" for name in names for i in net[name].linked]


def way(net):
    """Return the routers by which the ping goes, and whether it was answered."""
    results = net.run()
    host, names = net["pc[0]"], []
    while host is not net["server"] and (hop := host.ip.next_hop(net["server"].address)):
        host = hop.gateway.host
        names.append(host.path)
    return " ".join(names[:-1]), bool(series(results, "pc[0].app[0]", "rtt"))


@pytest.mark.parametrize("ini", ["", config(ANY)])
def test_each_link_gets_the_smallest_lowest_subnet_in_the_order_of_hosts_and_ports(project, ini):
    net = project.build(ini, NED)
    assert addresses(net, "pc[0]", "pc[2]", "pc[1]", "west", "server") == [
        *("10.0.0.1/29", "10.0.0.2/29", "10.0.0.4/29"),
        *("10.0.0.3/29", "10.0.0.9/30", "10.0.0.13/30"),
        "10.0.0.22/30",
    ]


def test_the_first_element_that_fits_decides_and_exact_addresses_go_first(project):
    net = project.build(
        config(
            "<interface hosts='pc[1]' address='172.16.5.50' netmask='/24' mtu='600'/>",
            "<interface hosts='Net.west' towards='pc*' address='172.16.x.x'/>",
            "<interface hosts='pc[*]' address='172.x.x.x'/>",
            "<interface among='west north' address='10.x.7.x' netmask='255.255.255.0'/>",
            "<interface hosts='*' names='eth*' address='10.x.7.x' netmask='255.255.255.x'/>",
        ),
        NED,
    )
    assert addresses(net, "pc[1]", "west", "pc[0]") == [
        "172.16.5.50/24",
        *("172.16.5.51/24", "10.0.7.1/30", "10.1.7.1/24"),
        "172.16.5.52/24",
    ]
    assert net["pc[1].eth[0]"].mtu == 600


def test_links_can_share_a_subnet(project):
    template = "<interface address='10.0.0.x' netmask='255.255.255.0'/>"
    ini = config(template) + "**.assignDisjunctSubnetAddresses = false" + PING
    net = project.build(ini, NED)
    assert addresses(net, "server") == ["10.0.0.12/24"]
    assert way(net) == ("west east", True)


@pytest.mark.parametrize(
    ("elements", "routers"),
    [
        ("", "west east"),
        ("<autoroute metric='dataRate'/>", "west north east"),
        ("<autoroute><link interfaces='east.eth0' cost='2.5'/></autoroute>", "west north east"),
        (
            "<autoroute metric='dataRate'><node hosts='north' cost='infinite'/></autoroute>",
            "west east",
        ),
        (
            "<route hosts='west' destination='server' netmask='/32' gateway='north'/>",
            "west north east",
        ),
        (
            "<route hosts='west' destination='10.0.0.20' netmask='/30' gateway='10.0.0.14'"
            " interface='eth2'/>",
            "west north east",
        ),
        ("<route hosts='west' destination='*' gateway='north'/>", "west east"),
    ],
)
def test_routes_follow_the_xml(project, elements, routers):
    net = project.build(config(ANY, elements) + PING, NED)
    copy = pickle.loads(pickle.dumps(net))
    assert way(net) == way(copy) == (routers, True)


@pytest.mark.parametrize(
    "ini",
    [
        "**.addStaticRoutes = false",
        "*.east.ipv4.configurator.configureRoutingTable = false",
        config(ANY, "<autoroute sourceHosts='pc* west north server'/>"),
        config(ANY, "<autoroute destinationInterfaces='server.*'/>"),
        config(ANY.replace("'**'", "'east' add-static-route='off'"), ANY),
    ],
)
def test_a_route_that_is_left_out_is_missing(project, ini):
    results = project.build(ini + PING, NED).run()
    assert results.flows["delivered"].sum() == 0
    assert "no route" in {reason for _, reason in drops(results)}


@pytest.mark.parametrize(
    ("interfaces", "routers"),
    [("", "west east"), ("<interface among='west east' metric='3'/>", "west north east")],
)
def test_rip_finds_the_way(project, interfaces, routers):
    static = [("pc*", "west"), ("server", "east")]
    routes = [f"<route hosts='{a}' destination='*' gateway='{b}'/>" for a, b in static]
    ini = config(ANY, *routes) + "**.addStaticRoutes = false\n**.hasRip = true\n"
    if interfaces:
        ini += f'**.ripConfig = xml("<config>{interfaces}<interface/></config>")'
    assert way(project.build(ini + PING, NED)) == (routers, True)


def test_the_flat_configurator_counts_nodes_and_relies_on_proxy_arp(project):
    flat = '*.configurator.typename = "Ipv4FlatNetworkConfigurator"\n'
    ini = flat + '**.networkConfiguratorModule = ""\n' + PING
    net = project.build(ini, NED)
    assert addresses(net, "pc[0]", "server") == ["192.168.0.1/32", "192.168.0.7/32"]
    assert way(net)[1]
    assert not way(project.build('**.proxyArpInterfaces = ""\n' + ini, NED))[1]


def test_ethernets_parameters_reach_our_models(project):
    ini = '*.sw.macTable.agingTime = 5s\n*.west.ipv4.arp.typename = "GlobalArp"\n'
    net = project.build(ini + "**.retryCount = 5\n*.sw.eth[1].mac.mtu = 900B", NED)
    assert (net["sw"].aging_time, net["sw.eth[1]"].mtu, net["east"].arp.retry_count) == (5, 900, 5)
    assert type(net["west"].arp).__name__ == "GlobalArp"
    assert net["sw.eth[0]"].queue.packet_capacity == 1000


@pytest.mark.parametrize(("sends", "hears"), [(True, True), (True, False), (False, True)])
def test_a_limited_broadcast_needs_the_consent_of_both_ends(project, sends, hears):
    ini = f"**.limitedBroadcast = {sends}\n**.receiveBroadcast = {hears}\n"
    ini = ini.replace("True", "true").replace("False", "false")
    net = project.build(ini + '**.destAddresses = "255.255.255.255"')
    assert len(project.times(net)) == (9 if sends and hears else 0)


@pytest.mark.parametrize(("group", "count"), [("224.0.0.100", 9), ("224.0.0.101", 0)])
def test_a_sink_hears_the_groups_of_its_host(project, group, count):
    ini = config(ANY, f"<multicast-group hosts='b' address='{group}'/>")
    assert len(project.times(project.build(ini + '**.destAddresses = "224.0.0.100"'))) == count


@pytest.mark.parametrize(
    ("ini", "message"),
    [
        (config("<interface adress='10.x.x.x'/>"), "Did you mean 'address'"),
        (config("<interface address='10.300.x.x'/>"), "'10.300.x.x' is no address"),
        (config("<interface address='10.0.0.x' netmask='/24'/>"), "no free subnet fits"),
        (config("<interface address='10.0.0.1' netmask='/24'/>"), "an address of pc[0] already"),
        (config("<interface hosts='pc*' address='10.x.x.x'/>"), "nothing gives west.eth[0]"),
        (config(ANY, "<autoroute metric='hops'/>"), "no metric 'hops'"),
        (config(ANY, "<autoroute><link cost='-1'/></autoroute>"), "cost is '-1'"),
        (config(ANY, "<route hosts='west' destination='*'/>"), "needs a gateway"),
        (config(ANY, "<route hosts='west' destination='*' gateway='server'/>"), "not a neighbour"),
        (config(ANY, "<route hosts='west' destination='*' interface='eth7'/>"), "no interface"),
        (config(ANY, "<multicast-group address='225.0.0.1'/>"), "needs multicast routing"),
        ("**.ripConfig = xml(\"<c><interface mode='Off'/></c>\")\n**.hasRip = true", "no mode"),
        ("**.eth[*].duplexMode = false", "does not model"),
        ("*.sw.hasStp = true", "does not model"),
    ],
)
def test_a_wrong_setting_is_refused_at_its_line(project, ini, message):
    refusal = project.refusal(ini + "\nsim-time-limit = 1s", NED)
    assert refusal.startswith("omnetpp.ini:1: ")
    assert message in refusal


def test_a_loop_of_switches_is_refused_at_its_line(project):
    ned = NED.replace("west: Router; north: Router; east: Router;", "west: S; north: S; east: S;")
    refusal = project.refusal("", ned.replace(": S;", ": EthernetSwitch;"))
    assert refusal.startswith("net.ned:") and "loop of switches" in refusal


FILE = """# {name}'s
ifconfig:
name: ppp0  inet_addr: {address}  MTU: 1500  Metric: 1  POINTTOPOINT MULTICAST
ifconfigend.

route:
#Destination  Gateway  Genmask  Flags  Metric  Iface
default:\t*\t0.0.0.0\tG\t0\tppp0
routeend.
"""
FILES = """*.a.ipv4.routingTable.routingFile = "a.irt"
*.b.ipv4.routingTable.routingFile = "b.irt"
**.networkConfiguratorModule = ""
**.assignAddresses = false
**.destAddresses = "172.0.2.1"
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_routing_files_give_addresses_and_routes(project, newline):
    for name, address in [("a", "172.0.1.1"), ("b", "172.0.2.1")]:
        text = "\ufeff" + FILE.format(name=name, address=address).replace("\n", newline)
        project.file(f"{name}.irt", "").write_bytes(text.encode())
    net = project.build(FILES)
    assert (addresses(net, "a"), net["b.ppp[0]"].mtu) == (["172.0.1.1/32"], 1500)
    assert project.times(net) == project.arrivals(*range(1, 10))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("MTU:", "Mtu:", "a.irt:3: an interface has no 'Mtu'. Did you mean 'MTU'"),
        ("name: ppp0", "name: eth0", "a.irt:3: a has no interface 'eth0'"),
        ("\tG\t0", "\t0", "a.irt:8: this is no route"),
        ("0.0.0.0", "0.0.255.0", "a.irt:8: '0.0.255.0' is no netmask"),
        ("routeend.", "", "a.irt:6: route: has no end"),
    ],
)
def test_a_wrong_routing_file_is_refused_at_its_line(project, old, new, message):
    project.file("a.irt", FILE.format(name="a", address="172.0.1.1").replace(old, new))
    project.file("b.irt", FILE.format(name="b", address="172.0.2.1"))
    assert project.refusal(FILES).startswith(message)


@pytest.mark.parametrize(
    ("address", "other"), [("172.0.1.1", "10.0.0.1"), ("10.7.0.1", "10.7.0.2")]
)
def test_the_configurator_numbers_what_a_routing_file_leaves(project, address, other):
    project.file("a.irt", FILE.format(name="a", address=f"{address} Mask: 255.255.0.0"))
    net = project.build('*.a.ipv4.routingTable.routingFile = "a.irt"')
    assert [str(net[name].address) for name in "ab"] == [address, other]
