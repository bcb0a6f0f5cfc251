import math

import pytest

import tickwire as tw

IMPORTS = """
import inet.node.aodv.AodvRouter; import inet.node.wireless.AccessPoint;
import inet.node.ethernet.Eth100M;
import inet.physicallayer.wireless.unitdisk.UnitDiskRadioMedium;
import inet.physicallayer.wireless.apsk.packetlevel.ApskScalarRadioMedium;
import inet.physicallayer.wireless.ieee80211.packetlevel.Ieee80211ScalarRadioMedium;
"""
TRAFFIC = """
sim-time-limit = 5s
**.arp.typename = "GlobalArp"
*.a.numApps = 1
*.a.app[0].typename = "UdpBasicApp"
*.a.app[0].destAddresses = "b"
*.a.app[0].destPort = 7
*.a.app[0].messageLength = 1000B
*.a.app[0].sendInterval = 1s
*.a.app[0].stopTime = 3.5s
*.b.numApps = 1
*.b.app[0].typename = "UdpSink"
*.b.app[0].localPort = 7
"""
ACKING = """
**.wlan[0].typename = "AckingWirelessInterface"
**.bitrate = 1Mbps
**.communicationRange = 250m
"""
FLIGHT = 200 / 299_792_458


def field(medium="Ieee80211ScalarRadioMedium", node="AdhocHost", more="", links=""):
    return f"""{IMPORTS} network Net {{ submodules:
        configurator: Ipv4NetworkConfigurator; radioMedium: {medium};
        a: {node} {{ @display("p=0,0"); }}  b: {node} {{ @display("p=200,0"); }} {more}
        connections: {links} }}"""


def disk(**parts):
    return field("UnitDiskRadioMedium", **parts)


def test_802_11_has_inets_defaults(project):
    net = project.build(TRAFFIC, field())
    airtime = (20 + 4 * 89 + 6) * 1e-6  # 1,064 bytes at 24 Mbit/s
    assert project.times(net) == project.arrivals(1, 2, 3, trip=airtime + FLIGHT)
    assert net["a.wlan[0].radio"].typical_range() == pytest.approx(786.6, abs=0.1)  # Friis
    assert (net["a.wlan[0].mac"].cw_min, net["a.wlan[0].queue"].packet_capacity) == (31, 100)


def test_the_parts_of_the_802_11_mac_fold_into_one(project):
    net = project.build(
        """
        **.opMode = "a"
        **.wlan[0].bitrate = 9Mbps
        **.cwMin = 7
        **.rtsThreshold = 500B
        **.shortRetryLimit = 3
        **.pendingQueue.packetCapacity = 14
        **.channelNumber = 5
        """.replace("        ", ""),
        field(),
    )
    mac = net["a.wlan[0].mac"]
    assert (mac.op_mode, mac.bitrate, mac.cw_min, mac.cw_max) == ("a", 9e6, 7, 1023)
    assert (mac.rts_threshold, mac.short_retry_limit, mac.fragmentation_threshold) == (500, 3, 1500)
    assert net["a.wlan[0].queue"].packet_capacity == 14
    assert net["a.wlan[0].radio"].center_frequency == 2.437e9


@pytest.mark.parametrize(("power", "arrivals"), [("1.4mW", 3), ("0.8mW", 0)])
def test_an_apsk_radio_follows_its_link_budget(project, power, arrivals):
    ini = f"""
**.backgroundNoise.power = -100dBm
**.wlan[0].typename = "CsmaCaInterface"
**.bitrate = 1Mbps
**.ackTimeout = 300us
**.radio.centerFrequency = 2GHz
**.radio.bandwidth = 2MHz
**.transmitter.power = {power}
**.preambleDuration = 10us
**.transmitter.headerLength = 8B
**.sensitivity = -85dBm
**.energyDetection = -85dBm
**.snirThreshold = 4dB
"""  # 200 m cost 84.5 dB
    net = project.build(TRAFFIC + ini, field("ApskScalarRadioMedium"))
    assert len(project.times(net)) == arrivals


@pytest.mark.parametrize(
    ("node", "more"), [("AodvRouter", ""), ("ManetRouter", '**.routingApp.typename = "Aodv"\n')]
)
def test_aodv_finds_the_relay(project, node, more):
    ned = disk(node=node, more=f'relay: {node} {{ @display("p=100,50"); }}')
    net = project.build(more + "**.communicationRange = 150m\n" + TRAFFIC + ACKING, ned)
    assert len(project.times(net)) == 3
    assert net["relay.aodv" if not more else "relay.routingApp"].ttl_start == 2


@pytest.mark.parametrize(
    "ini",
    [
        "",
        '*.ap.wlan[0].address = "10:00:00:00:00:00"\n'
        '*.ap.wlan[0].mgmt.typename = "Ieee80211MgmtApSimplified"\n'
        '**.mgmt.typename = "Ieee80211MgmtStaSimplified"\n'
        '**.accessPointAddress = "10-00-00-00-00-00"\n',
    ],
)
def test_an_access_point_bridges_to_ethernet(project, ini):
    ned = field(
        node="WirelessHost",
        more='ap: AccessPoint { @display("p=100,0"); } server: StandardHost;',
        links="ap.ethg++ <--> Eth100M <--> server.ethg++;",
    )
    net = project.build(ini + TRAFFIC, ned)
    net["server"].add(
        tw.UdpBasicApp(dest_addresses="b", dest_port=7, message_length=1472, send_interval=1.7)
    )
    assert net.run().flows["delivered"].to_list() == [3, 2]


def test_energy_modules_take_a_node_down_and_up(project):
    ini = """
**.hasStatus = true
*.b.energyStorage.typename = "SimpleEpEnergyStorage"
*.b.energyStorage.nominalCapacity = 1J
*.b.energyStorage.initialCapacity = 0.25J
*.b.energyManagement.typename = "SimpleEpEnergyManagement"
*.b.energyManagement.nodeShutdownCapacity = 0.1J
*.b.energyManagement.nodeStartCapacity = 0.2J
*.b.energyGenerator.typename = "AlternatingEpEnergyGenerator"
*.b.energyGenerator.powerGeneration = 100mW
*.b.energyGenerator.generationInterval = 100s
*.b.energyGenerator.sleepInterval = 1s
*.b.wlan[0].radio.energyConsumer.typename = "StateBasedEpEnergyConsumer"
**.receiverIdlePowerConsumption = 198mW
"""  # down from 1.5 s to 2.5 s
    net = project.build(ini + TRAFFIC + ACKING, disk())
    assert [int(time) for time in project.times(net)] == [1, 3]


def test_a_radio_without_a_consumer_draws_nothing(project):
    net = project.build('**.energyStorage.typename = "IdealEpEnergyStorage"\n' + TRAFFIC, field())
    net.run()
    assert net["a.energyStorage"].charge == 0


AREA = "".join(
    f"**.constraintArea{end}{axis} = {at}m\n"
    for axis in "XY"
    for end, at in [("Min", -100), ("Max", 300)]
)


@pytest.mark.parametrize(
    ("kind", "settings", "place"),
    [
        ("Stationary", "", (200, 0)),
        ("Stationary", "initFromDisplayString=false;initialX=-1m;initialY=-1m", (-1, -1)),
        ("StaticGrid", "numHosts=4", (0, 0)),
        ("Linear", "speed=10mps;initialMovementHeading=90deg", (200, 20)),
        ("Circle", f"cx=0m;cy=0m;r=40m;speed={10 * math.pi}mps;startAngle=0deg", (0, 40)),
        ("Rectangle", "startPos=1;speed=5mps", (300, -90)),
        (
            "Mass",
            "speed=5mps;changeInterval=1s;angleDelta=90deg;initialMovementHeading=0deg",
            (195, 5),
        ),
        ("BonnMotion", 'traceFile="walk.movements";nodeId=-1', (20, 40)),
    ],
)
def test_mobility_models_go_by_inets_names(project, kind, settings, place):
    project.file("walk.movements", "0 0 0 10 100 200\n")
    lines = [f'typename = "{kind}Mobility"', *filter(None, settings.split(";"))]
    net = project.build(AREA + "".join(f"*.b.mobility.{line}\n" for line in lines), field())
    net.run(until=2)
    assert (net["b.mobility"].x, net["b.mobility"].y) == pytest.approx(place, abs=1e-6)


def test_each_node_draws_a_start_of_its_own(project):
    ini = AREA + '**.mobility.typename = "RandomWaypointMobility"\n**.speed = uniform(1mps, 2mps)'
    net = project.build(ini, field(more="host[5]: AdhocHost;"))
    net.run(until=1)
    assert len({net[f"host[{index}].mobility"].x for index in range(5)}) == 5


@pytest.mark.parametrize(
    ("ini", "ned", "message"),
    [
        ('**.opMode = "ac"', field(), "omnetpp.ini:1: a.wlan[0].opMode: 'ac' is not modelled"),
        ("**.wlan[0].bitrate = 7Mbps", field(), "7Mbps is not a rate of 802.11g(mixed)"),
        ("**.qosStation = true", field(), "omnetpp.ini:1: a.wlan[0].mac.qosStation = true asks"),
        ('**.rateControl.typename = "AarfRateControl"', field(), "does not model"),
        ('**.obstacleLoss.typename = "IdealObstacleLoss"', field(), "does not model"),
        ('**.switchingTimes = "ms 0 1"', field(), "radios switch in no time"),
        ("**.useLocalRepair = true", field(node="AodvRouter"), "useLocalRepair = true asks"),
        ("**.jitter = 1ms", field(node="AodvRouter"), "Set maxJitter"),
        ("", field(node="WirelessHost"), "finds no access point"),
        ("", disk(), "does not work on a UnitDiskRadioMedium"),
        ('**.radioMediumModule = "air"', field(), "there is no radio medium 'air'"),
        ("**.initFromDisplayString = false", field(), "constraintAreaMaxX: needs a value"),
        (
            '**.numWlanInterfaces = 2\n**.mobility.typename = "LinearMobility"',
            field(),
            "omnetpp.ini:2: each antenna of a would move by itself",
        ),
        ("**.constraintAreaMaxX = 100m", field(), "200m is outside the area"),
        ('**.energyManagement.typename = "SimpleEpEnergyManagement"', field(), "needs a battery"),
    ],
)
def test_what_cannot_be_honoured_is_refused(project, ini, ned, message):
    assert message in project.refusal(ini + "\n" + TRAFFIC, ned)


def test_hosts_that_are_read_as_one_keep_what_sets_them_apart(project):
    ini = """*.host[1].wlan[0].bitrate = 6Mbps
*.host[2..3].wlan[0].bitrate = parentIndex() * 6Mbps
**.wlan[0].bitrate = 54Mbps
"""
    net = project.build(AREA + ini, field(more="host[5]: AdhocHost;"))
    rates = [net[f"host[{index}].wlan[0].mac"].bitrate for index in range(5)]
    assert rates == [54e6, 6e6, 12e6, 18e6, 54e6]
