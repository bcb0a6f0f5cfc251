// ns-3's side of tcp_workloads.py.
// Usage: ns3_tcp bulk CONTROL FLOWS WARMUP SECONDS LOSS SEGMENTS_AN_ACK
//    or: ns3_tcp short FLOWS_EACH BYTES
#include "ns3/applications-module.h"
#include "ns3/core-module.h"
#include "ns3/internet-module.h"
#include "ns3/network-module.h"
#include "ns3/point-to-point-module.h"
#include <ctime>
#include <iostream>
using namespace ns3;

static const int PORT = 1000, SHORT_PAIRS = 10;
static const char* FACTORY = "ns3::TcpSocketFactory";
static Ptr<Queue<Packet>> bottleneck;
static long corrupted;
static std::vector<Ptr<PacketSink>> sinks;
static std::vector<uint64_t> bytes_at_warmup;

static double cpu() { return double(std::clock()) / CLOCKS_PER_SEC; }
static void count_corrupted(Ptr<const Packet>) { corrupted++; }

static void end_warmup() {
  bottleneck->ResetStatistics();
  corrupted = 0;
  for (size_t i = 0; i < sinks.size(); i++) bytes_at_warmup[i] = sinks[i]->GetTotalRx();
}

static void send_and_close(int size, Ptr<Socket> socket) {
  socket->Send(Create<Packet>(size));
  socket->Close();
}

static void open_flows(Ptr<Node> node, InetSocketAddress to, int left, int size) {
  Ptr<Socket> socket = Socket::CreateSocket(node, TcpSocketFactory::GetTypeId());
  socket->SetConnectCallback(MakeBoundCallback(&send_and_close, size),
                             MakeNullCallback<void, Ptr<Socket>>());
  socket->Bind();
  socket->Connect(to);
  if (left > 1) Simulator::Schedule(MilliSeconds(100), &open_flows, node, to, left - 1, size);
}

int main(int, char** argv) {
  bool bulk = std::string(argv[1]) == "bulk";
  std::string control = bulk ? argv[2] : "TcpCubic";
  int pairs = bulk ? atoi(argv[3]) : SHORT_PAIRS;
  Config::SetDefault("ns3::TcpL4Protocol::SocketType", StringValue("ns3::" + control));
  Config::SetDefault("ns3::TcpSocket::SegmentSize", UintegerValue(1448));
  Config::SetDefault("ns3::TcpSocket::SndBufSize", UintegerValue(6 << 20));
  Config::SetDefault("ns3::TcpSocket::RcvBufSize", UintegerValue(6 << 20));
  Config::SetDefault("ns3::TcpSocket::DelAckCount", UintegerValue(bulk ? atoi(argv[7]) : 2));
  Config::SetDefault("ns3::TcpSocket::DelAckTimeout", TimeValue(MilliSeconds(40)));
  Config::SetDefault("ns3::TcpSocketBase::MinRto", TimeValue(MilliSeconds(200)));
  // ns-3 searches its connections one by one, so a long TIME_WAIT would slow it unfairly.
  Config::SetDefault("ns3::TcpSocketBase::MaxSegLifetime", DoubleValue(0.1));
  Config::SetDefault("ns3::TcpSocketState::EnablePacing", BooleanValue(control == "TcpBbr"));

  NodeContainer routers(2), senders(pairs), receivers(pairs);
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  Ipv4StaticRoutingHelper routing;
  stack.SetRoutingHelper(routing);
  stack.InstallAll();
  Ipv4AddressHelper addresses("10.0.0.0", "255.255.255.252");
  Ipv4Address latest;
  auto join = [&](Ptr<Node> a, Ptr<Node> b, const char* rate, Time delay, const char* room) {
    PointToPointHelper wire;
    wire.SetDeviceAttribute("DataRate", StringValue(rate));
    wire.SetChannelAttribute("Delay", TimeValue(delay));
    wire.SetQueue("ns3::DropTailQueue", "MaxSize", StringValue(room));
    wire.DisableFlowControl();
    NetDeviceContainer ends = wire.Install(a, b);
    auto interfaces = addresses.Assign(ends);
    addresses.NewNetwork();
    latest = interfaces.GetAddress(1);
    // A node's first link is its way to everywhere else.
    for (int end = 0; end < 2; end++) {
      auto [ip, interface] = interfaces.Get(end);
      if (interface == 1) routing.GetStaticRouting(ip)->SetDefaultRoute(interfaces.GetAddress(1 - end), 1);
    }
    return ends;
  };
  NetDeviceContainer neck = join(routers.Get(0), routers.Get(1), "20Mbps", MilliSeconds(18), "70p");
  bottleneck = DynamicCast<PointToPointNetDevice>(neck.Get(0))->GetQueue();
  if (bulk) {
    auto errors = CreateObject<RateErrorModel>();
    errors->SetUnit(RateErrorModel::ERROR_UNIT_PACKET);
    errors->SetRate(atof(argv[6]));
    neck.Get(1)->SetAttribute("ReceiveErrorModel", PointerValue(errors));
    neck.Get(1)->TraceConnectWithoutContext("PhyRxDrop", MakeCallback(&count_corrupted));
  }
  for (int i = 0; i < pairs; i++) {
    join(routers.Get(0), senders.Get(i), "100Mbps", MicroSeconds(1000 + 130 * i), "10000p");
    join(routers.Get(1), receivers.Get(i), "100Mbps", MilliSeconds(1), "10000p");
    InetSocketAddress to(latest, PORT);
    PacketSinkHelper sink(FACTORY, InetSocketAddress(Ipv4Address::GetAny(), PORT));
    sinks.push_back(DynamicCast<PacketSink>(sink.Install(receivers.Get(i)).Get(0)));
    if (bulk) {
      BulkSendHelper app(FACTORY, to);
      app.SetAttribute("SendSize", UintegerValue(100 * 1448));
      app.Install(senders.Get(i)).Start(MilliSeconds(110 * i));
    } else {
      Simulator::Schedule(MilliSeconds(10 * i), &open_flows, senders.Get(i), to, atoi(argv[2]),
                          atoi(argv[3]));
    }
  }
  bytes_at_warmup.resize(pairs);
  if (bulk) {
    Simulator::Schedule(Seconds(atof(argv[4])), &end_warmup);
    Simulator::Stop(Seconds(atof(argv[5])));
  }
  double start = cpu();
  Simulator::Run();
  long overflowed = bottleneck->GetTotalDroppedPackets();
  std::cout << "run_s " << cpu() - start << " offered " << bottleneck->GetTotalReceivedPackets() + overflowed
            << " dropped " << overflowed + corrupted;
  for (int i = 0; i < pairs; i++)
    std::cout << " bytes" << i << " " << sinks[i]->GetTotalRx() - bytes_at_warmup[i];
  std::cout << "\n";
}
