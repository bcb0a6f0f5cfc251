"""For each model a small, busy simulation, and for each of its parameters another value."""

import math
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import tickwire as tw
from tickwire.net.channel import Channel
from tickwire.simulation import gather

CHANGE_AT, END = 1.03, 3.0
SCENES = {}


def scene(kinds):
    """Register a function of a maker of the model. `kinds` has the keywords that each needs."""

    def register(build):
        for kind, needed in kinds.items():
            SCENES[kind] = partial(_build, build, kind, needed)

    return register


def _build(build, kind, needed, keywords, folder):
    net = tw.Network(seed=3, series=False, resettable=False)
    made = SimpleNamespace(sim=net.sim, kind=kind, folder=folder, seen=lambda: None)

    def make(*args, **more):
        given = {
            name: value_in(folder, value) for name, value in (needed | more | keywords).items()
        }
        made.model = kind(*args, **given) if kind not in (Channel, tw.Wire) else given
        return made.model

    build(made, net, make)
    return made


def value_in(folder, value):
    return value(folder) if isinstance(value, Fresh) else value


class Fresh(partial):
    """Makes a value for one run, given the run's folder."""


def outcome(made):
    sim = made.sim
    sim.advance(END)
    gather.finish(sim.world)
    scalars = sorted(map(repr, zip(*gather.scalar_columns(sim.world, True), strict=True)))
    files = {file.name: file.read_bytes() for file in Path(made.folder).glob("*.pcapng")}
    return sim.fingerprint, scalars, sim.world.ledger.drops, made.seen(), files


def chain(net, *, middle=None, rate="200kbps", **link):
    a, b = net.host("a"), net.host("b")
    router = net.add("r", tw.Router() if middle is None else middle)
    net.link(a, router, rate="2Mbps", delay="2ms", mtu=1500)
    net.link(router, b, rate=rate, delay="5ms", **link)
    return a, b


def sender(destination="b", port=7, size=None, gap=0.1, **more):
    size = tw.randint(100, 900) if size is None else size
    return tw.UdpBasicApp(
        dest_addresses=destination, dest_port=port, message_length=size, send_interval=gap, **more
    )


class Ticker(tw.Component):
    period = tw.Param(0.25, "s", "the time between ticks")

    def __init__(self, **parameters):
        super().__init__(**parameters)
        self.out = self.add_port("out")

    async def on_start(self):
        while True:
            await self.sleep(self.period)
            self.out.send(b"tick")


@scene({tw.Component: {}, Ticker: {}})
def _components(made, net, make):
    component = net.add("c", make())
    made.seen = lambda: component.is_up


@scene({tw.Wire: {"delay": 0.01, "rate": 1e4}})
def _wire(made, net, make):
    made.model = net.add("a", Ticker()).out.connect(net.add("b", Ticker()).out, **make())


@scene({Channel: {"rate": 1e5, "delay": 0.01}})
def _channel(made, net, make):
    made.model = net.link(net.host("a"), net.host("b"), **make())
    net["a"].add(sender(gap=0.02, size=100))


_UDP = {"dest_addresses": "b", "dest_port": 7, "message_length": 1400, "send_interval": 0.1}


@scene(
    {
        tw.UdpBasicApp: _UDP,
        tw.UdpBasicBurst: _UDP | {"start_time": 0, "burst_duration": 0.3, "sleep_duration": 0.2},
        tw.PingApp: {"dest_addr": "b r", "send_interval": 0.1, "count": 12, "start_time": 0.1},
        tw.UdpVideoStreamClient: {"server_address": "b", "server_port": 9, "start_time": 0.1},
    }
)
def _udp_sources(made, net, make):
    a, b = chain(net, mtu=1000)
    a.add(make())
    b.add(tw.UdpEchoApp(local_port=7))
    b.add(tw.UdpVideoStreamServer(local_port=9, packet_len=99, video_size=999, send_interval=0.1))


_VIDEO = {"local_port": 7, "packet_len": 100, "video_size": 300, "send_interval": 0.02}


@scene(
    {kind: {"local_port": 7} for kind in (tw.UdpApplication, tw.UdpSink, tw.UdpEchoApp)}
    | {tw.UdpVideoStreamServer: _VIDEO}
)
def _udp_sinks(made, net, make):
    a, b = chain(net)
    a.add(sender())
    net["r"].add(sender("255.255.255.255"))
    b.add(make())


_CALL = {"connect_address": "b"}
_SESSIONS = _CALL | {"think_time": 0.05, "idle_interval": 0.1, "start_time": 0}
_REQUESTS = _SESSIONS | {"reply_length": 500, "num_requests_per_session": 2}


@scene(
    {
        tw.TcpBulkApp: _CALL,
        tw.TcpFlowApp: _CALL | {"flow_interval": 0.3, "flow_size": 4000},
        tw.TcpSessionApp: _CALL | {"t_open": 0.2, "t_send": 1.5, "send_bytes": 4000},
        tw.TcpBasicClientApp: _REQUESTS,
        tw.TelnetApp: _SESSIONS
        | {"num_commands": 1, "command_length": 2, "key_press_delay": 0.02}
        | {"command_output_length": 50},
    }
)
def _tcp_clients(made, net, make):
    a, b = chain(net)
    asks = isinstance(a.add(make()), tw.TcpBasicClientApp | tw.TelnetApp)
    b.add(tw.TcpGenericServerApp() if asks else tw.TcpSinkApp())


@scene({tw.TcpSinkApp: {}, tw.TcpEchoApp: {}, tw.TcpGenericServerApp: {}})
def _tcp_servers(made, net, make):
    a, b = chain(net)
    if isinstance(b.add(make()), tw.TcpGenericServerApp):
        a.add(tw.TcpBasicClientApp(**_REQUESTS))
    else:
        a.add(tw.TcpFlowApp(**_CALL, flow_interval=0.3, flow_size=2000))


@scene({tw.Tcp: {}})
def _tcp(made, net, make):
    a, b = chain(net, queue=tw.DropTailQueue(packet_capacity=4))
    a.add_part("tcp", make())
    a.add(tw.TcpBulkApp(**_CALL))
    b.add(tw.TcpSinkApp())


_CONTROLS = (tw.CongestionControl, tw.Tahoe, tw.Reno, tw.NewReno, tw.Cubic, tw.Dctcp, tw.Bbr)


@scene({kind: {} for kind in _CONTROLS} | {tw.Bbr: {"min_rtt_window": 0.5}})
def _congestion_controls(made, net, make):
    a, b = chain(net, rate="1Mbps", queue=tw.EcnQueue(threshold=3, packet_capacity=8))
    pattern = make()
    a.add(tw.TcpBulkApp(**_CALL, congestion_control=pattern))
    b.add(tw.TcpSinkApp())
    made.model = lambda: a.tcp.sockets[0].congestion_control if net.now else pattern


_ROOM = {"packet_capacity": 12}
_CLASSES = _ROOM | {"classify": "destination_port"}


@scene(
    dict.fromkeys((tw.DropTailQueue, tw.DropHeadQueue, tw.CoDelQueue, tw.FqCoDelQueue), _ROOM)
    | dict.fromkeys((tw.PriorityQueue, tw.DrrQueue, tw.WfqQueue), _CLASSES)
    | {tw.RedQueue: {"wq": 0.1, "minth": 0.5, "maxth": 12, "maxp": 0.2}}
    | {tw.EcnQueue: _ROOM | {"threshold": 3}}
    | {tw.TokenBucketQueue: _ROOM | {"rate": 1e5, "burst": 1500}}
)
def _queues(made, net, make):
    a, b = net.host("a"), net.host("b")
    ends = a.add_interface(tw.PppInterface(make())), b.add_interface(tw.PppInterface())
    net.link(*ends, rate="200kbps")
    gap = 0.06 if made.kind is tw.RedQueue else 0.04  # it must be idle at times
    for port, tos in (7, 0), (8, 2):
        a.add(sender(port=port, gap=tw.exponential(gap), tos=tos))
        b.add(tw.UdpSink(local_port=port))


def lan(net, a=None, switch=None, interface=None):
    a, switch = net.add("a", a or tw.Host()), net.add("s", switch or tw.Switch())
    net.link(a.add_interface(interface or tw.EthernetInterface()), switch, rate="10Mbps")
    for name in "bc":
        net.link(net.host(name, starts_down=name == "c"), switch, rate="10Mbps")
        a.add(sender(name, gap=0.2))
    net["b"].add(tw.UdpEchoApp(local_port=7))


@scene({tw.Switch: {}})
def _switch(made, net, make):
    lan(net, switch=make())


@scene({tw.EthernetInterface: {}})
def _ethernet(made, net, make):
    lan(net, interface=make())


@scene({tw.Arp: {"retry_timeout": 0.1, "cache_timeout": 0.5}, tw.GlobalArp: {}})
def _arp(made, net, make):
    lan(net, tw.Host(arp=make()))


_FORGETFUL = {"arp": Fresh(lambda _: tw.Arp(cache_timeout=0.3))}


@scene({tw.Host: _FORGETFUL, tw.Router: _FORGETFUL})
def _hosts(made, net, make):
    a, _ = chain(net, middle=make(), ethernet=True)
    a.add(sender())
    net["r"].add(sender())


@scene({tw.PppInterface: {}})
def _ppp(made, net, make):
    a, b = net.host("a"), net.host("b")
    net.link(a.add_interface(make()), b.add_interface(tw.PppInterface()), rate="1Mbps")
    a.add(sender())


@scene({tw.PcapRecorder: {"pcap_file": Fresh(lambda folder: Path(folder, "first.pcapng"))}})
def _capture(made, net, make):
    a, _ = chain(net)
    a.add(sender())
    a.add_part("capture", make(list(a.interfaces)))


_RIP = {"startup_time": 0.1, "update_interval": 0.4, "route_expiry_time": 0.9}


@scene({tw.Rip: _RIP})
def _rip(made, net, make):
    net.route_by(None)
    a, b = chain(net)
    a.add(tw.Rip(**_RIP))
    b.add(tw.Rip(**_RIP))
    net["r"].add(make())


def radios(net, host=None, others=tw.WirelessHost, radio=tw.ScalarRadio, mac=tw.Ieee80211Mac):
    """`a` and `c` contend for `b`, and `a` also tries one that is out of reach."""
    a = net.add("a", host or others(x=0, radio=radio(), mac=mac()))
    for name, x in ("b", 60), ("c", 300), ("far", 1e5):
        arp = tw.GlobalArp()
        net.add(name, others(x=x, radio=radio(), mac=mac(), arp=arp))
    net["b"].add(tw.UdpEchoApp(local_port=7))
    for name in "ac":
        net[name].add(sender(gap=0.2, start_time=0.1))
    a.add(sender("far", gap=0.7, start_time=0.05))
    a.add(sender("255.255.255.255", gap=0.5))
    return a


def station(**keywords):
    return tw.WirelessHost(arp=tw.GlobalArp(), **keywords)


@scene({tw.ScalarRadio: {}, tw.UnitDiskRadio: {}})
def _radios(made, net, make):
    host = station(radio=make(), mac=tw.CsmaCaMac(), battery=tw.EnergyStorage())
    radios(net, host, radio=type(made.model), mac=tw.CsmaCaMac)


@scene({tw.AckingMac: {}, tw.CsmaCaMac: {}, tw.Ieee80211Mac: {}})
def _macs(made, net, make):
    radios(net, station(mac=make()), mac=type(made.model))


@scene({tw.RadioMedium: {}})
def _medium(made, net, make):
    net.add("air", make())
    radios(net)


_LOSSES = tw.FreeSpacePathLoss, tw.TwoRayGroundReflection, tw.LogNormalShadowing


@scene({kind: {} for kind in _LOSSES} | {tw.LogDistancePathLoss: {"alpha": 2}})
def _path_loss(made, net, make):
    net.add("air", tw.RadioMedium(path_loss=make()))
    radios(net)


@scene({tw.WirelessHost: {}, tw.AdhocHost: {}, tw.AodvRouter: {}})
def _wireless_hosts(made, net, make):
    radios(net, make())


@scene({tw.AccessPoint: {}})
def _access_point(made, net, make):
    net.add("ap", make(x=30))
    radios(net, others=partial(tw.WirelessHost, ssid="SSID"))


@scene({tw.WirelessInterface: {}, tw.Position: {}})
def _equipment(made, net, make):
    host, place = tw.Host(), tw.StationaryMobility(initial_x=0, initial_y=0)
    is_position = made.kind is tw.Position
    host.add_part("mobility", make(place) if is_position else tw.Position(place))
    host.add_interface(tw.WirelessInterface() if is_position else make())
    radios(net, host)


_AODV = {"active_route_timeout": 0.06, "node_traversal_time": 0.002, "net_diameter": 9}


@scene({tw.Aodv: _AODV})
def _aodv(made, net, make):
    def router(**keywords):
        return tw.AodvRouter(aodv=tw.Aodv(**_AODV), **keywords)

    radios(net, tw.AodvRouter(aodv=make()), router)


def _powered(made, net, **equipment):
    equipment.setdefault("battery", tw.Battery(nominal_capacity=1, initial_capacity=0.5))
    host = radios(net, station(**equipment))
    made.seen = lambda: round(host.battery.charge, 9)


@scene({tw.RadioConsumer: {}})
def _consumer(made, net, make):
    _powered(made, net, radio=tw.ScalarRadio(energy_consumer=make()))


@scene({tw.Battery: {"nominal_capacity": 1, "initial_capacity": 0.006}, tw.EnergyStorage: {}})
def _battery(made, net, make):
    _powered(made, net, battery=make())


@scene({tw.Harvester: {"power_generation": 0.01, "generation_interval": 2, "sleep_interval": 0.2}})
def _harvester(made, net, make):
    _powered(made, net, harvester=make())


def _trace(line, folder):
    Path(folder, f"{len(line)}.movements").write_text(f"{line}\n0 9 9 9 9 9 1 1 1 1 1 1\n")
    return Path(folder, f"{len(line)}.movements")


_AREA = {f"constraint_area_{side}": 0 for side in ("min_x", "min_y")}
_AREA |= {f"constraint_area_{side}": 50 for side in ("max_x", "max_y")}
_LEGS = _AREA | {"speed": 30}


@scene(
    dict.fromkeys((tw.Mobility, tw.LegMobility, tw.StationaryMobility), _AREA)
    | dict.fromkeys((tw.LinearMobility, tw.RandomWaypointMobility, tw.RectangleMobility), _LEGS)
    | {
        tw.RandomWalkMobility: _LEGS | {"change_interval": 0.4},
        tw.GaussMarkovMobility: _LEGS | {"speed_std_dev": 5, "angle_std_dev": 20},
        tw.MassMobility: _LEGS | {"change_interval": 0.4, "angle_delta": 10},
        tw.CircleMobility: _LEGS | {"cx": 20, "cy": 20, "r": 10},
        tw.StaticGridMobility: _AREA | {"index": 1, "num_hosts": 6},
        tw.BonnMotionMobility: {
            "trace_file": Fresh(_trace, "0 0 0 1 1 1 2 2 2 9 9 9"),
            "node_id": 0,
        },
    }
)
def _mobility(made, net, make):
    host = net.add("a", station(mobility=make()))
    made.seen = lambda: (round(host.x, 6), round(host.y, 6), host.mobility.z)


class Gossip(tw.Node):
    def on_clock(self):
        self.send_all(len(self.sensed_nodes))
        self.record("sensed", len(self.sensed_nodes))


def _topology(net, first, **settings):
    topology = tw.Topology(sim=net.sim, round_duration=0.1, **settings)
    for number in range(3):
        topology.add_node(Gossip() if number else first, x=60 * number, y=0)
    topology.start()


@scene({tw.Node: {}, Gossip: {}})
def _nodes(made, net, make):
    _topology(net, make())


_ENGINES = tw.MessageEngine, tw.DelayEngine, tw.RandomDelayEngine, tw.AsyncEngine


@scene({kind: {} for kind in _ENGINES} | {tw.LossyEngine: {"loss": 0.1}})
def _engines(made, net, make):
    _topology(net, Gossip(), engine=make())


@scene({tw.UdpEngine: {}})
def _udp_engine(made, net, make):
    a, b = chain(net)
    _topology(net, Gossip(), engine=make([a, net["r"], b]))


# Where a multiple of the usual value will not do.
OTHER_VALUES = {
    "arp": Fresh(lambda _: tw.GlobalArp()),
    "energy_consumer": Fresh(lambda _: tw.RadioConsumer(receiver_idle_power_consumption=1)),
    "path_loss": Fresh(lambda _: tw.FreeSpacePathLoss(alpha=5)),
    "pcap_file": Fresh(lambda folder: Path(folder, "other.pcapng")),
    "trace_file": Fresh(_trace, "0 10 10 5 20 40"),
    **dict.fromkeys(["dest_addresses", "dest_addr", "peer_address"], "r"),
    **dict.fromkeys(["connect_address", "server_address"], "r"),
    **dict.fromkeys(["local_address", "src_addr"], "localhost"),
    **dict.fromkeys(["time_to_live", "hop_limit", "node_id"], 1),
    **dict.fromkeys(["local_port", "peer_port", "dest_port", "server_port"], 8),
    **dict.fromkeys(["mtu", "fragmentation_threshold", "rts_threshold", "snaplen"], 300),
    **dict.fromkeys(["bitrate", "multicast_bitrate", "control_bitrate", "response_bitrate"], 6e6),
    **dict.fromkeys(["start_time", "t_open", "t_send", "t_close"], 1.7),
    **dict.fromkeys(["packet_error_rate", "loss", "maxp", "wq", "beta"], 0.5),
    **dict.fromkeys(["initial_x", "initial_y", "constraint_area_min_x"], 1),
    **dict.fromkeys(["constraint_area_min_y", "constraint_area_max_z"], 1),
    **dict.fromkeys(["initial_z", "constraint_area_min_z"], -1),
    **dict.fromkeys(["background_noise", "sensitivity", "energy_detection"], -50),
    **dict.fromkeys(["system_loss", "sigma", "communication_range"], 40),
    **dict.fromkeys(["interference_range", "detection_range", "sensing_range"], 1e6),
    **dict.fromkeys(["data_capacity", "send_bytes", "initial_ssthresh"], 2500),
    **dict.fromkeys(["color", "label"], "red"),
    **dict.fromkeys(["wireless", "error_model"], False),
    "stop_time": 2,
    "delete_period": 0.001,
    "active_route_timeout": 1,
    "pkrate": 1e4,
    "snir_threshold": 60,
    "flow_count": 6,
    "aging_time": 0.01,
    "bit_error_rate": 1e-3,
    "reference_loss": 90,
    "antenna_gain": -40,
    "node_shutdown_capacity": 0.002,
    "congestion_control": "reno",
    "classify": "source",
    "weights": {7: 5},
    "multicast_group": "224.0.0.251",
    "choose_dest_addr_mode": "once",
    "send_script": "",
    "data_transfer_mode": "bytestream",
    "mode": "passive",
    "op_mode": "b",
    "modulation": "QAM-256",
    "medium": "radioMedium",
    "interface": "wlan0",
    "ssid": "other",
}


def other_values(kind, name):
    """Yield what to try in turn, until the model can be built with it."""
    if name in OTHER_VALUES:
        yield OTHER_VALUES[name]
    usual = SCENES[kind].args[2].get(name, kind.parameters()[name].default)
    if isinstance(usual, bool):
        yield not usual
        return
    if isinstance(usual, int | float) and 0 < abs(usual) < math.inf:
        yield from (usual * 3, usual / 2)
    yield from (0.1, 3, 100, 1e9)
