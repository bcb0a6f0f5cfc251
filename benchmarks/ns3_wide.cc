// The ring of bench_wide.py. Usage: ns3_wide VARIANT SECONDS FOLDER
#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/internet-module.h"
#include "ns3/network-module.h"
#include "ns3/point-to-point-module.h"
#include "ns3/traffic-control-module.h"
#include <ctime>
#include <iostream>
#include <map>
using namespace ns3;

static const int ROUTERS = 9, HOSTS_EACH = 4, REACH = 3;
static double cpu() { return double(std::clock()) / CLOCKS_PER_SEC; }
static Ptr<UniformRandomVariable> uniform;
static Ptr<ExponentialRandomVariable> exponential;
static long sent, delivered;
static int scale = 1;

static void emit(Ptr<Socket> socket, Address to) {
  socket->SendTo(Create<Packet>(uniform->GetInteger(64 * scale, 1400 * scale)), 0, to);
  sent++;
  Simulator::Schedule(NanoSeconds(int64_t(exponential->GetValue(1e6 * scale, 0))), &emit, socket, to);
}

static void receive(Ptr<Socket> socket) {
  while (socket->Recv()) delivered++;
}

// All traffic goes one way round, so a node needs only a default route. Going down deletes it.
static std::map<Ptr<Ipv4>, std::pair<Ipv4Address, uint32_t>> nextHops;

static void addRoute(Ptr<Ipv4> ip) {
  auto [gateway, interface] = nextHops[ip];
  Ipv4StaticRoutingHelper().GetStaticRouting(ip)->SetDefaultRoute(gateway, interface);
}

static void setUp(Ptr<Node> router, bool isUp) {
  Ptr<Ipv4> ip = router->GetObject<Ipv4>();
  for (uint32_t i = 1; i < ip->GetNInterfaces(); i++) isUp ? ip->SetUp(i) : ip->SetDown(i);
  if (isUp) addRoute(ip);
}

int main(int, char** argv) {
  std::string variant = argv[1], folder = argv[3];
  double seconds = atof(argv[2]);
  std::map<std::string, std::string> discs = {
      {"red", "ns3::RedQueueDisc"}, {"codel", "ns3::CoDelQueueDisc"}, {"fq_codel", "ns3::FqCoDelQueueDisc"}};
  bool hasDisc = discs.count(variant), isFull = hasDisc || variant == "full";
  if (variant == "fragments") scale = 6;
  Config::SetDefault("ns3::RedQueueDisc::MinTh", DoubleValue(5));
  Config::SetDefault("ns3::RedQueueDisc::MaxTh", DoubleValue(50));
  Config::SetDefault("ns3::RedQueueDisc::Gentle", BooleanValue(false));
  uniform = CreateObject<UniformRandomVariable>();
  exponential = CreateObject<ExponentialRandomVariable>();
  NodeContainer routers(ROUTERS), hosts(ROUTERS * HOSTS_EACH);
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
  stack.InstallAll();
  PointToPointHelper access, core;
  access.SetDeviceAttribute("DataRate", StringValue("1Gbps"));
  access.SetChannelAttribute("Delay", StringValue("100us"));
  access.DisableFlowControl();
  core.SetDeviceAttribute("DataRate", StringValue(isFull ? "60Mbps" : "100Mbps"));
  core.SetChannelAttribute("Delay", StringValue("2ms"));
  core.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue(hasDisc ? "1p" : "100p"));
  if (!hasDisc) core.DisableFlowControl();
  Ipv4AddressHelper addresses("10.0.0.0", "255.255.255.252");
  auto join = [&](NetDeviceContainer ends) {
    auto interfaces = addresses.Assign(ends);
    addresses.NewNetwork();
    auto [ip, interface] = interfaces.Get(0);
    nextHops[ip] = {interfaces.GetAddress(1), interface};
    addRoute(ip);
    return interfaces.GetAddress(0);
  };
  for (int i = 0; i < ROUTERS; i++) {
    NetDeviceContainer ends = core.Install(routers.Get(i), routers.Get((i + 1) % ROUTERS));
    if (hasDisc) {
      TrafficControlHelper control;
      control.SetRootQueueDisc(discs[variant], "MaxSize", StringValue("100p"));
      control.Install(ends);
    }
    if (variant == "lossy") {
      auto errors = CreateObjectWithAttributes<RateErrorModel>(
          "ErrorRate", DoubleValue(0.01), "ErrorUnit", StringValue("ERROR_UNIT_PACKET"));
      ends.Get(1)->SetAttribute("ReceiveErrorModel", PointerValue(errors));
    }
    if (variant == "captures") core.EnablePcap(folder + "/ring", ends.Get(0));
    join(ends);
  }
  std::vector<Ipv4Address> addressOf;
  for (uint32_t i = 0; i < hosts.GetN(); i++)
    addressOf.push_back(join(access.Install(hosts.Get(i), routers.Get(i / HOSTS_EACH))));
  for (uint32_t i = 0; i < hosts.GetN(); i++) {
    Ptr<Socket> socket = Socket::CreateSocket(hosts.Get(i), UdpSocketFactory::GetTypeId());
    socket->Bind(InetSocketAddress(Ipv4Address::GetAny(), 5000));
    socket->SetRecvCallback(MakeCallback(&receive));
    Address to = InetSocketAddress(addressOf[(i + REACH * HOSTS_EACH) % hosts.GetN()], 5000);
    Simulator::Schedule(Seconds(0), &emit, socket, to);
  }
  for (int i = 0; variant == "churn" && i < seconds * 100; i++) {
    Simulator::Schedule(MilliSeconds(10 * i), &setUp, routers.Get(i % ROUTERS), false);
    Simulator::Schedule(MilliSeconds(10 * i + 2), &setUp, routers.Get(i % ROUTERS), true);
  }
  double start = cpu();
  Simulator::Stop(Seconds(seconds));
  Simulator::Run();
  std::cout << "sent " << sent << " delivered " << delivered << " run_s " << cpu() - start << "\n";
}
