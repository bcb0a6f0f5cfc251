// ns-3's side of the wireless workloads. Usage: ns3_wireless cell|aodv NODES SECONDS SEED disk|scalar TOP_SPEED.
// wireless_workloads.py builds the same two networks in tickwire.
#include "ns3/aodv-module.h"
#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/internet-module.h"
#include "ns3/mobility-module.h"
#include "ns3/traffic-control-module.h"
#include "ns3/wifi-module.h"
#include <ctime>
#include <iostream>
using namespace ns3;

static long sent, delivered, frames;
static double delays, warmup;

static void send(Ptr<Socket> socket, int size, Time interval) {
  SeqTsHeader stamp;
  auto packet = Create<Packet>(size - stamp.GetSerializedSize());
  packet->AddHeader(stamp);
  socket->Send(packet);
  sent += Simulator::Now().GetSeconds() >= warmup;
  Simulator::Schedule(interval, &send, socket, size, interval);
}

static void receive(Ptr<Socket> socket) {
  while (auto packet = socket->Recv()) {
    SeqTsHeader stamp;
    packet->RemoveHeader(stamp);
    if (Simulator::Now().GetSeconds() < warmup) continue;
    delivered++;
    delays += (Simulator::Now() - stamp.GetTs()).GetSeconds();
  }
}

static void count_frame(Ptr<const Packet>, double) { frames++; }

static void listen(Ptr<Node> node) {
  auto socket = Socket::CreateSocket(node, UdpSocketFactory::GetTypeId());
  socket->Bind(InetSocketAddress(Ipv4Address::GetAny(), 5000));
  socket->SetRecvCallback(MakeCallback(&receive));
}

static void flow(Ptr<Node> from, Ipv4Address to, int size, Time start, Time interval) {
  auto socket = Socket::CreateSocket(from, UdpSocketFactory::GetTypeId());
  socket->Connect(InetSocketAddress(to, 5000));
  Simulator::ScheduleWithContext(from->GetId(), start, &send, socket, size, interval);
}

static void wander(NodeContainer nodes, std::string top_speed) {
  auto area = CreateObject<RandomRectanglePositionAllocator>();
  area->SetAttribute("X", StringValue("ns3::UniformRandomVariable[Max=1500]"));
  area->SetAttribute("Y", StringValue("ns3::UniformRandomVariable[Max=300]"));
  MobilityHelper mobility;
  mobility.SetPositionAllocator(area);
  mobility.SetMobilityModel("ns3::RandomWaypointMobilityModel",
                            "Speed", StringValue("ns3::UniformRandomVariable[Min=1|Max=" + top_speed + "]"),
                            "Pause", StringValue("ns3::ConstantRandomVariable[Constant=0]"),
                            "PositionAllocator", PointerValue(area));
  mobility.Install(nodes);
}

// The entries must be permanent: AODV overlooks generated ones, and then misses broken links.
static void know_all_addresses(NodeContainer nodes, NetDeviceContainer devices,
                               Ipv4InterfaceContainer addresses) {
  for (uint32_t i = 0; i < nodes.GetN(); i++) {
    auto cache = nodes.Get(i)->GetObject<Ipv4L3Protocol>()->GetInterface(1)->GetArpCache();
    for (uint32_t j = 0; j < nodes.GetN(); j++) {
      auto entry = cache->Add(addresses.GetAddress(j));
      entry->SetMacAddress(devices.Get(j)->GetAddress());
      entry->MarkPermanent();
    }
  }
}

int main(int, char** argv) {
  bool is_cell = std::string(argv[1]) == "cell";
  int count = atoi(argv[2]);
  RngSeedManager::SetRun(atoi(argv[4]));
  NodeContainer nodes(is_cell ? count + 1 : count);
  Config::SetDefault("ns3::WifiMacQueue::MaxSize", StringValue("100p"));
  Config::SetDefault("ns3::WifiMacQueue::MaxDelay", TimeValue(Seconds(1000)));

  WifiHelper wifi;
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  AodvHelper aodv;
  if (is_cell) {
    warmup = 1;
    wifi.SetStandard(WIFI_STANDARD_80211a);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode", StringValue("OfdmRate54Mbps"),
                                 "MaxSsrc", UintegerValue(1000000));
    MobilityHelper().Install(nodes);
    stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
  } else {
    wifi.SetStandard(WIFI_STANDARD_80211b);
    wifi.SetRemoteStationManager("ns3::ConstantRateWifiManager",
                                 "DataMode", StringValue("DsssRate2Mbps"),
                                 "NonUnicastMode", StringValue("DsssRate2Mbps"));
    wander(nodes, argv[6]);
    aodv.Set("EnableHello", BooleanValue(false));
    aodv.Set("GratuitousReply", BooleanValue(false));
    stack.SetRoutingHelper(aodv);
  }
  YansWifiChannelHelper channel;
  channel.SetPropagationDelay("ns3::ConstantSpeedPropagationDelayModel");
  YansWifiPhyHelper phy;
  if (std::string(argv[5]) == "disk") {
    channel.AddPropagationLoss("ns3::RangePropagationLossModel", "MaxRange", DoubleValue(250));
  } else {
    channel.AddPropagationLoss("ns3::FriisPropagationLossModel", "Frequency", DoubleValue(2.412e9));
    phy.Set("TxPowerStart", DoubleValue(13));
    phy.Set("TxPowerEnd", DoubleValue(13));
    phy.Set("RxSensitivity", DoubleValue(-75));
    phy.SetErrorRateModel("ns3::NistErrorRateModel");
  }
  phy.SetChannel(channel.Create());
  WifiMacHelper mac;
  mac.SetType("ns3::AdhocWifiMac");
  auto devices = wifi.Install(phy, mac, nodes);
  stack.Install(nodes);
  auto addresses = Ipv4AddressHelper("10.0.0.0", "255.255.0.0").Assign(devices);
  TrafficControlHelper().Uninstall(devices);
  know_all_addresses(nodes, devices, addresses);

  if (is_cell) {
    listen(nodes.Get(count));
    for (int i = 0; i < count; i++)
      flow(nodes.Get(i), addresses.GetAddress(count), 1472, MicroSeconds(200 * i),
           MicroSeconds(200 * count));
  } else {
    Config::ConnectWithoutContext("/NodeList/*/DeviceList/*/Phy/PhyTxBegin", MakeCallback(&count_frame));
    for (int i = 0; i < 10; i++) {
      listen(nodes.Get(10 + i));
      flow(nodes.Get(i), addresses.GetAddress(10 + i), 512, MilliSeconds(1000 + 523 * i),
           MilliSeconds(250));
    }
  }
  Simulator::Stop(Seconds(atof(argv[3])));
  auto start = std::clock();
  Simulator::Run();
  std::cout << "sent " << sent << " delivered " << delivered << " delay " << delays / delivered
            << " frames " << frames << " run_s " << double(std::clock() - start) / CLOCKS_PER_SEC << "\n";
}
