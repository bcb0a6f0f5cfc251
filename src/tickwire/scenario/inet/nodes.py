"""Hosts and routers, and the places that they have for other modules."""

from typing import Final

from tickwire.net.host import Host, Router
from tickwire.scenario.inet.rows import InetType, Slot, each

# What every kind of node has, a switch too.
NODE: Final = InetType(
    "inet.node.base",
    "node",
    free={
        **each("hasStatus recordPcap", False),
        **each("numPcapRecorders numEthInterfaces", 0),
        "fcsMode": "declared",
    },
    lines={"numPcapRecorders": "default(recordPcap ? 1 : 0)"},
    parts={
        "status": Slot("NodeStatus", when="hasStatus"),
        "clock": Slot(),
        "pcapRecorder": Slot("PcapRecorder", "recorder", size="numPcapRecorders"),
    },
    inert_parts=("interfaceTable", "measurer"),
    gates={"ethg": "numEthInterfaces"},
)

STANDARD_HOST: Final = NODE.extended(
    package="inet.node.inet",
    model=Host,
    takes={"forwarding": "forwarding"},
    free={
        **each("osgModel osgModelColor canvasImage canvasImageColor", ""),
        **each("hasSctp multicastForwarding", False),
        **each("hasUdp hasTcp", True),
        **each("numApps numPppInterfaces numWlanInterfaces", 0),
    },
    fixed={
        **each("hasIpv6 hasGn", False),
        **each("numTunInterfaces numVirtInterfaces", 0),
        "hasIpv4": True,
        "numLoInterfaces": 1,
    },
    lines={
        "forwarding": "default(false)",
        "mobility.typename": 'default(numWlanInterfaces > 0 ? "StationaryMobility" : "")',
    },
    parts={
        "energyStorage": Slot("", "energy storage"),
        "energyManagement": Slot("", "energy management"),
        "energyGenerator": Slot("", "energy generator"),
        "mobility": Slot("", "mobility"),
        **each("llc bridging ieee8021q ieee8021r", Slot()),
        "wlan": Slot("Ieee80211Interface", "wireless interface", size="numWlanInterfaces"),
        "ppp": Slot("PppInterface", "PPP interface", gate="pppg"),
        "eth": Slot("EthernetInterface", "Ethernet interface", gate="ethg"),
        "ipv4": Slot("Ipv4NetworkLayer"),
        "udp": Slot("Udp", when="hasUdp"),
        "tcp": Slot("Tcp", when="hasTcp"),
        "app": Slot(None, "application", size="numApps"),
    },
    inert_parts=(*NODE.inert_parts, "ethernet", "lo", "sctp"),
    gates={"pppg": "numPppInterfaces"},
)

ROUTER: Final = STANDARD_HOST.extended(
    model=Router,
    free={"hasRip": False},
    fixed=each("hasEigrp hasOspf hasBgp hasPim hasDhcp", False),
    lines={"forwarding": "true", "hasUdp": "default(hasRip)", "hasTcp": "default(false)"},
    parts={"rip": Slot("Rip", when="hasRip")},
)

WIRELESS_HOST: Final = STANDARD_HOST.extended(lines={"numWlanInterfaces": "default(1)"})

ADHOC_HOST: Final = WIRELESS_HOST.extended(
    lines={
        "forwarding": "default(true)",
        "wlan[*].mgmt.typename": 'default("Ieee80211MgmtAdhoc")',
        "wlan[*].agent.typename": 'default("")',
    }
)

TYPES: Final = {
    "StandardHost": STANDARD_HOST,
    "Router": ROUTER,
    "RipRouter": ROUTER.extended(package="inet.node.rip", lines={"hasRip": "true"}),
    "WirelessHost": WIRELESS_HOST,
    "AdhocHost": ADHOC_HOST,
    "NodeStatus": InetType("inet.common.lifecycle", "part", free={"initialStatus": "UP"}),
}
