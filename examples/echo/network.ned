import inet.common.scenario.ScenarioManager;
import inet.networklayer.configurator.ipv4.Ipv4NetworkConfigurator;
import inet.node.inet.Router;
import inet.node.inet.StandardHost;

network Campus
{
    parameters:
        int clients = default(3);
    types:
        channel Access extends ned.DatarateChannel { datarate = 10Mbps; delay = 2ms; }
        channel Uplink extends ned.DatarateChannel { datarate = 1Mbps; delay = 10ms; }
    submodules:
        configurator: Ipv4NetworkConfigurator;
        scenarioManager: ScenarioManager;
        client[clients]: StandardHost { @display("p=100,100,column,100"); }
        router: Router { @display("p=300,200"); }
        server: StandardHost { @display("p=500,200"); }
    connections:
        for i=0..clients-1 {
            client[i].pppg++ <--> Access <--> router.pppg++;
        }
        router.pppg++ <--> Uplink <--> server.pppg++;
}
