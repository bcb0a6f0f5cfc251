// ns-3 side of bench_wired.py. Usage: peer lan SWITCHES HOSTS_EACH PACKETS, or peer fat-tree K 0 PACKETS.
// The fat-tree has hand-made prefix routes: ns-3's global routing would be many times slower.
#include "ns3/applications-module.h"
#include "ns3/bridge-module.h"
#include "ns3/core-module.h"
#include "ns3/internet-module.h"
#include "ns3/network-module.h"
#include "ns3/point-to-point-module.h"
#include <ctime>
#include <iostream>
using namespace ns3;
static double cpu() { return double(std::clock()) / CLOCKS_PER_SEC; }
static NodeContainer hosts;
static std::vector<Ipv4Address> addresses;
static InternetStackHelper stack;

static void lan(int count, int each) {
  NodeContainer switches(count + 1);
  hosts.Create(count * each);
  stack.Install(hosts);
  SimpleNetDeviceHelper wire;  // full duplex, as our Ethernet is, and faster than CSMA
  wire.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
  wire.SetChannelAttribute("Delay", StringValue("50ns"));
  wire.DisableFlowControl();
  std::vector<NetDeviceContainer> ports(count + 1);
  NetDeviceContainer cards;
  auto join = [&](Ptr<Node> node, NetDeviceContainer& own, int to) {
    auto ends = wire.Install(NodeContainer(node, switches.Get(to)));
    own.Add(ends.Get(0));
    ports[to].Add(ends.Get(1));
  };
  for (int i = 0; i < count; i++) join(switches.Get(i), ports[i], count);
  for (int i = 0; i < count * each; i++) join(hosts.Get(i), cards, i / each);
  for (int i = 0; i <= count; i++) BridgeHelper().Install(switches.Get(i), ports[i]);
  auto assigned = Ipv4AddressHelper("10.0.0.0", "255.255.0.0").Assign(cards);
  for (int i = 0; i < count * each; i++) addresses.push_back(assigned.GetAddress(i));
}

static void fatTree(int k) {
  int half = k / 2;
  NodeContainer core(half * half), aggregation(k * half), edge(k * half);
  hosts.Create(k * half * half);
  stack.InstallAll();
  PointToPointHelper wire;
  wire.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
  wire.SetChannelAttribute("Delay", StringValue("1us"));
  wire.DisableFlowControl();
  // The upper node routes `network` down the link; with `isUplink`, the lower one sends the rest up.
  auto join = [&](Ptr<Node> low, Ptr<Node> high, uint32_t subnet, uint32_t network, const char* mask, bool isUplink) {
    auto ends = Ipv4AddressHelper(Ipv4Address(subnet), "/30").Assign(wire.Install(low, high));
    auto routes = [&](int end) { return Ipv4StaticRoutingHelper().GetStaticRouting(ends.Get(end).first); };
    if (mask) routes(1)->AddNetworkRouteTo(Ipv4Address(network), mask, ends.GetAddress(0), ends.Get(1).second);
    if (isUplink) routes(0)->SetDefaultRoute(ends.GetAddress(1), ends.Get(0).second);
    return ends.GetAddress(0);
  };
  uint32_t trunk = 11 << 24;
  for (int i = 0; i < k * half; i++) {
    int pod = i / half, position = i % half;
    uint32_t podNetwork = 10 << 24 | pod << 16, rack = podNetwork | position << 8;
    for (int j = 0; j < half; j++) {
      addresses.push_back(join(hosts.Get(i * half + j), edge.Get(i), rack + 4 * j, 0, nullptr, true));
      join(edge.Get(i), aggregation.Get(pod * half + j), trunk += 4, rack, "/24", j == position);
      join(aggregation.Get(i), core.Get(position * half + j), trunk += 4, podNetwork, "/16", j == pod % half);
    }
  }
}

int main(int, char** argv) {
  Config::SetDefault("ns3::ArpCache::PendingQueueSize", UintegerValue(1000));
  stack.SetIpv6StackInstall(false);
  stack.SetIpv4ArpJitter(false);
  stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
  if (std::string(argv[1]) == "lan") lan(atoi(argv[2]), atoi(argv[3])); else fatTree(atoi(argv[2]));
  int packets = atoi(argv[4]), count = hosts.GetN();
  auto sinks = PacketSinkHelper("ns3::UdpSocketFactory", InetSocketAddress(Ipv4Address::GetAny(), 5000)).Install(hosts);
  for (int i = 0; i < count; i++) {
    UdpClientHelper app(addresses[(i + count / 2) % count], 5000);
    app.SetAttribute("MaxPackets", UintegerValue(packets));
    app.SetAttribute("Interval", TimeValue(MilliSeconds(1)));
    app.SetAttribute("PacketSize", UintegerValue(1000));
    app.Install(hosts.Get(i)).Start(MicroSeconds(17 * i));
  }
  double start = cpu();
  Simulator::Stop(MilliSeconds(packets + 100));
  Simulator::Run();
  uint64_t bytes = 0;
  for (int i = 0; i < count; i++) bytes += DynamicCast<PacketSink>(sinks.Get(i))->GetTotalRx();
  std::cout << "bytes " << bytes << " run_s " << cpu() - start << "\n";
}
