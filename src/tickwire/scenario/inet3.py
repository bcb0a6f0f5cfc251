"""INET 3's spelling and defaults, as changes to the rows of INET 4."""

from typing import Any, Final

from tickwire.scenario.inet.rows import InetType, Slot, each
from tickwire.scenario.values import Quantity


def _pairs(text: str) -> dict[str, str]:
    return {old: new for old, _, new in (pair.partition("=") for pair in text.split())}


# Each old name, and the new one.
TYPE_NAMES: Final = _pairs("""
    AODVRouter=AodvRouter RIPRouter=RipRouter AODVRouting=Aodv RIPRouting=Rip
    IPv4NetworkConfigurator=Ipv4NetworkConfigurator IPv4NodeConfigurator=Ipv4NodeConfigurator
    FlatNetworkConfigurator=Ipv4FlatNetworkConfigurator PPPInterface=PppInterface PPP=Ppp
    EtherMACFullDuplex=EthernetMac EtherMAC=EthernetCsmaMac EtherEncap=EthernetEncapsulation
    MACAddressTable=MacForwardingTable MACRelayUnit=MacRelayUnit ARP=Arp GlobalARP=GlobalArp
    IPv4NetworkLayer=Ipv4NetworkLayer IPv4=Ipv4 IPv4RoutingTable=Ipv4RoutingTable ICMP=Icmp
    UDP=Udp TCP=Tcp TCPReno=TcpReno TCPNewReno=TcpNewReno TCPTahoe=TcpTahoe
    UDPBasicApp=UdpBasicApp UDPSink=UdpSink UDPEchoApp=UdpEchoApp UDPBasicBurst=UdpBasicBurst
    UDPVideoStreamCli=UdpVideoStreamClient UDPVideoStreamSvr=UdpVideoStreamServer
    TCPSessionApp=TcpSessionApp TCPSinkApp=TcpSinkApp TCPEchoApp=TcpEchoApp
    TCPBasicClientApp=TcpBasicClientApp TCPGenericSrvApp=TcpGenericServerApp
    IdealRadio=UnitDiskRadio IdealRadioMedium=UnitDiskRadioMedium
    IdealTransmitter=UnitDiskTransmitter IdealReceiver=UnitDiskReceiver
    IdealWirelessNic=AckingWirelessInterface IdealMac=AckingMac WirelessNic=WirelessInterface
    Ieee80211Nic=Ieee80211Interface Ieee80211CompatibleMac=Ieee80211Mac
    Ieee80211MgmtSTA=Ieee80211MgmtSta Ieee80211MgmtAP=Ieee80211MgmtAp
    Ieee80211IdealRadio=Ieee80211UnitDiskRadio RandomWPMobility=RandomWaypointMobility
""")
# These lasted into the first releases of INET 4, so they say nothing about the version.
EARLY_4_NAMES: Final = _pairs("""
    EtherSwitch=EthernetSwitch EtherMacFullDuplex=EthernetMac EtherMac=EthernetCsmaMac
    EtherLink=EthernetLink MacAddressTable=MacForwardingTable
""")
# With no type to tell the version by, these keys do.
TELLING_KEYS: Final = ("numUdpApps", "numTcpApps", "numPingApps", "numRadios", "mobilityType")


def _typenames(slots: str) -> str:
    return " ".join(f"{slot}Type={slot}.typename" for slot in slots.split())


def _old(renames: str = "", **changes: Any) -> dict[str, Any]:
    return {"renames": _pairs(renames), **changes}


_HOST: Final = _old(
    "networkLayer.=ipv4. routingTable.=ipv4.routingTable. IPForward=forwarding"
    " networkLayerType=ipv4.typename routingTableType=ipv4.routingTable.typename"
    " numRadios=numWlanInterfaces hasRIP=hasRip hasOSPF=hasOspf hasBGP=hasBgp hasDHCP=hasDhcp"
    " hasPIM=hasPim "
    + _typenames("tcp udp mobility energyStorage energyManagement energyGenerator"),
    free={"sctpType": ""},
    fixed=each("numExtInterfaces numSctpApps", 0),
)
_APPLICATIONS: Final = _old(
    free=each("numTcpApps numUdpApps numPingApps", 0),
    parts={
        "tcpApp": Slot(None, "application", size="numTcpApps"),
        "udpApp": Slot(None, "application", size="numUdpApps"),
        "pingApp": Slot("PingApp", "application", size="numPingApps"),
    },
)


def _cabled(queue: str, renames: str = "") -> dict[str, Any]:
    """Without a queue, an interface has only its own buffer, whatever frameCapacity says."""
    return _old(
        f"{renames} {_typenames('ingressTC egressTC')}",
        free={"queueType": queue},
        fixed=each("numInputHooks numOutputHooks", 0),
        lines={
            "queue.typename": 'default(queueType == "" ? "InterfaceBuffer" : queueType)',
            "queue.packetCapacity": "default(100)",
        },
    )


_TRANSFER_MODE: Final = _old(free={"dataTransferMode": "bytecount"})
_CHANNEL_ACCESS: Final = "dcf.channelAccess"

# By INET 4's name of a type, or by a role. A rename that ends in a dot moves a whole module.
_CHANGES: Final[dict[str, dict[str, Any]]] = {
    "PppInterface": _cabled("DropTailQueue"),
    "EthernetInterface": _cabled(
        "", "queue.dataQueue.=queue. macType=mac.typename mac.address=address"
        " mac.duplexMode=duplexMode",
    ),
    "EthernetSwitch": _old(
        "relayUnit.=bridging. relayUnitType=bridging.typename macTableType=macTable.typename"
        " csmacdSupport=eth[*].csmacdSupport macType=eth[*].mac.typename",
        fixed={"spanningTreeProtocol": ""},
    ),
    "MacForwardingTable": _old("addressTableFile=forwardingTableFile"),
    "DropTailQueue": _old("frameCapacity=packetCapacity", free={"queueName": ""}),
    "Ipv4NetworkLayer": _old(
        "arpType=arp.typename",
        free={"igmpType": "", "proxyARP": False},
        lines={"configurator.networkConfiguratorModule": 'default("configurator")'},
    ),
    "Ipv4": _old("forceBroadcast=limitedBroadcast", fixed={"procDelay": Quantity(0.0, "s")}),
    "Tcp": _old(free={"recordStats": True, **each("sendQueueClass receiveQueueClass", "")}),
    "UdpBasicApp": _old("typeOfService=tos"),
    "PingApp": _old(lines={"hopLimit": "default(32)"}),
    **each("TcpSinkApp TcpEchoApp TcpBasicClientApp TcpGenericServerApp TelnetApp", _TRANSFER_MODE),
    "wireless interface": _old(f"mac.address=address {_typenames('radio mac mgmt queue')}"),
    "AckingMac": _old(lines={"headerLength": "default(0B)"}),
    "CsmaCaMac": _old(lines={"headerLength": "default(8B)", "ackLength": "default(headerLength)"}),
    "Ieee80211Mac": _old(
        f"maxQueueSize={_CHANNEL_ACCESS}.pendingQueue.packetCapacity EDCA=qosStation"
        f" cwMinData={_CHANNEL_ACCESS}.cwMin cwMaxData={_CHANNEL_ACCESS}.cwMax"
        " rtsThresholdBytes=dcf.rtsPolicy.rtsThreshold"
        " retryLimit=dcf.recoveryProcedure.shortRetryLimit",
        lines={f"{_CHANNEL_ACCESS}.pendingQueue.packetCapacity": "default(14)"},
    ),
    "UnitDiskTransmitter": _old(
        "headerBitLength=headerLength", lines={"headerLength": "default(0b)"}
    ),
    "LinearMobility": _old("angle=initialMovementHeading", fixed={"acceleration": 0.0}),
    "MassMobility": _old("startAngle=initialMovementHeading changeAngleBy=angleDelta"),
}  # fmt: skip


def old_rows(rows: dict[str, InetType]) -> dict[str, InetType]:
    """Return the table as INET 3 has it, still under the new names."""
    table = {name: _aged(name, row) for name, row in rows.items()}
    table["InterfaceBuffer"] = rows["DropTailQueue"].extended(lines={"packetCapacity": "10000"})
    table["LifecycleController"] = InetType("inet.common.lifecycle", "global", is_inert=True)
    return table


def _aged(name: str, row: InetType) -> InetType:
    changes = [_CHANGES.get(row.role, {}), _CHANGES.get(name, {})]
    if "ipv4" in row.parts:
        changes += [_HOST, {} if "rip" in row.parts else _APPLICATIONS]
        row = row._replace(inert_parts=(*row.inert_parts, "lo0"))
    for change in changes:
        row = row.extended(**change)
    return row
