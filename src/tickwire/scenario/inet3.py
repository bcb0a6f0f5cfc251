"""INET 3's spelling and defaults, as changes to the rows of INET 4."""

from typing import Any, Final

from tickwire.scenario.inet.rows import ANY_RATE, InetType, Slot, each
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
    Ieee80211MgmtAPSimplified=Ieee80211MgmtApSimplified Ieee80211AgentSTA=Ieee80211AgentSta
    Ieee80211MgmtSTASimplified=Ieee80211MgmtStaSimplified APSKErrorModel=ApskErrorModel
    APSKScalarRadio=ApskScalarRadio APSKScalarRadioMedium=ApskScalarRadioMedium
    APSKScalarTransmitter=ApskScalarTransmitter APSKScalarReceiver=ApskScalarReceiver
    IdealAnalogModel=UnitDiskAnalogModel
""")
# These lasted into the first releases of INET 4, so they say nothing about the version.
EARLY_4_NAMES: Final = _pairs("""
    EtherSwitch=EthernetSwitch EtherMacFullDuplex=EthernetMac EtherMac=EthernetCsmaMac
    EtherLink=EthernetLink MacAddressTable=MacForwardingTable
""")
_PARAMETERS: Final = _pairs("""
    carrierFrequency=centerFrequency headerBitLength=headerLength typeOfService=tos
    maxCommunicationRange=communicationRange maxInterferenceRange=interferenceRange
    maxDetectionRange=detectionRange default_ssid=defaultSsid frameCapacity=packetCapacity
    numRadios=numWlanInterfaces addressTableFile=forwardingTableFile
""")
# With no type to tell the version by, these keys do.
TELLING_KEYS: Final = ("numUdpApps", "numTcpApps", "numPingApps", "numRadios", "mobilityType")


def _old(renames: str = "", **changes: Any) -> dict[str, Any]:
    return {"renames": _pairs(renames), **changes}


_HOST: Final = _old(
    "networkLayer.=ipv4. routingTable.=ipv4.routingTable. IPForward=forwarding"
    " networkLayerType=ipv4.typename routingTableType=ipv4.routingTable.typename"
    " hasRIP=hasRip hasOSPF=hasOspf hasBGP=hasBgp hasDHCP=hasDhcp hasPIM=hasPim",
    free={"sctpType": "", "hasTun": False},
    fixed=each("numExtInterfaces numSctpApps", 0),
)
_APPLICATIONS: Final = _old(
    free=each("numTcpApps numUdpApps numPingApps", 0),
    lines={"ipv4.proxyARP": "default(false)"},
    parts={
        "tcpApp": Slot(None, "application", size="numTcpApps"),
        "udpApp": Slot(None, "application", size="numUdpApps"),
        "pingApp": Slot("PingApp", "application", size="numPingApps"),
    },
)


def _cabled(queue: str, renames: str = "", **fixed: str) -> dict[str, Any]:
    """Without a queue, an interface has only its own buffer, whatever frameCapacity says."""
    return _old(
        renames,
        free={"queueType": queue},
        fixed=each("numInputHooks numOutputHooks", 0) | fixed,
        lines={
            "queue.typename": 'default(queueType == "" ? "InterfaceBuffer" : queueType)',
            "queue.packetCapacity": "default(100)",
        },
    )


_TRANSFER_MODE: Final = _old(free={"dataTransferMode": "bytecount"})
_BRIDGE: Final = "relayUnit.=bridging. relayUnitType=bridging.typename"
_ACCESS: Final = "dcf.channelAccess"
_RATES: Final = "dcf.rateSelection"
_UNSET_TIME: Final = Quantity(-1.0, "s")

_IEEE80211_MAC: Final = _old(
    f"maxQueueSize={_ACCESS}.pendingQueue.packetCapacity EDCA=qosStation"
    f" cwMinData={_ACCESS}.cwMin cwMaxData={_ACCESS}.cwMax rateControlType=dcf.rateControl.typename"
    f" dataBitrate={_RATES}.dataFrameBitrate mgmtBitrate={_RATES}.mgmtFrameBitrate"
    f" multicastBitrate={_RATES}.multicastFrameBitrate"
    " rtsThresholdBytes=dcf.rtsPolicy.rtsThreshold"
    " retryLimit=dcf.recoveryProcedure.shortRetryLimit",
    free={
        **each("bitrate basicBitrate controlBitrate initialRateControlRate", ANY_RATE),
        "opMode": "g(mixed)",
        # INET 3.6 hands these to a submodule that it no longer has.
        **each("AIFSN AIFSN0 AIFSN1 AIFSN2 AIFSN3", 2),
        **each("TXOP0 TXOP1 TXOP2 TXOP3 slotTime", _UNSET_TIME),
        "prioritizeMulticast": False,
    },
    lines={
        f"{_ACCESS}.pendingQueue.packetCapacity": "default(14)",
        f"{_RATES}.multicastFrameBitrate": "default(basicBitrate)",
        f"{_RATES}.controlFrameBitrate": "default(controlBitrate)",
        f"{_RATES}.responseAckFrameBitrate": "default(controlBitrate)",
    },
)

# By INET 4's name of a type, or by a role. A rename that ends in a dot moves a whole module.
_CHANGES: Final[dict[str, dict[str, Any]]] = {
    "PppInterface": _cabled("DropTailQueue"),
    "EthernetInterface": _cabled(
        "", "queue.dataQueue.=queue. mac.duplexMode=duplexMode", encapType="EtherEncap"
    ),
    "OriginatorMacDataService": _old("fragmentationPolicyModuleType=fragmentationPolicy.typename"),
    "Ethernet MAC": _old(free={"address": "auto"}),
    "EthernetSwitch": _old(
        f"{_BRIDGE} csmacdSupport=eth[*].csmacdSupport macType=eth[*].mac.typename",
        fixed={"spanningTreeProtocol": ""},
    ),
    "AccessPoint": _old(_BRIDGE),
    "DropTailQueue": _old(free={"queueName": "l2queue"}),
    "Ipv4NetworkLayer": _old(
        free={"igmpType": "IGMPv2", "proxyARP": True},
        lines={"arp.proxyArpInterfaces": 'default(proxyARP ? "*" : "")'},
    ),
    "Ipv4": _old("forceBroadcast=limitedBroadcast", fixed={"procDelay": Quantity(0.0, "s")}),
    "Tcp": _old(free={"recordStats": True, **each("sendQueueClass receiveQueueClass", "")}),
    "PingApp": _old(lines={"hopLimit": "default(32)"}),
    **each("TcpSinkApp TcpEchoApp TcpBasicClientApp TcpGenericServerApp TelnetApp", _TRANSFER_MODE),
    "PcapRecorder": _old(lines={"verbose": "default(false)"}),
    "wireless interface": _old("mac.address=address mac.maxQueueSize=queue.packetCapacity"),
    "AckingMac": _old(lines={"headerLength": "default(0B)"}),
    "CsmaCaMac": _old(
        fixed={"prioritizeByUP": False},
        lines={"headerLength": "default(8B)", "ackLength": "default(headerLength)"},
    ),
    "Ieee80211Mac": _IEEE80211_MAC,
    "Dcf": _old(
        "maxQueueSize=channelAccess.pendingQueue.packetCapacity",
        fixed={"prioritizeMulticast": False},
    ),
    "Dcaf": _old(fixed={"difsTime": _UNSET_TIME}),
    "management": _old(free={"encapDecap": "eth"}),
    "UnitDiskTransmitter": _old(lines={"headerLength": "default(0b)"}),
    "mobility": _old(free={"visualizeMobility": True, "visualRepresentation": ""}),
    "LinearMobility": _old("angle=initialMovementHeading", fixed={"acceleration": 0.0}),
    "MassMobility": _old("startAngle=initialMovementHeading changeAngleBy=angleDelta"),
    "GaussMarkovMobility": _old(fixed={"variance": 0.0}),
}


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
    if "address" in row.fixed and name.endswith("Mac"):
        changes.append({"free": {"address": "auto"}})  # it goes to the interface
    for change in changes:
        row = row.extended(**change)
    names = {*row.takes, *row.free, *row.fixed}
    renames = {old: new for old, new in _PARAMETERS.items() if new in names}
    if row.role != "antenna":
        # What INET 4 chooses by foo.typename, INET 3 chose by a parameter fooType.
        slots = [slot for slot in (*row.parts, *row.inert_parts) if f"{slot}Type" not in names]
        renames |= {f"{slot}Type": f"{slot}.typename" for slot in slots}
    return row._replace(renames={**renames, **row.renames})
