import re
from pathlib import Path

import pytest

from tickwire import InputError
from tickwire.scenario import Scenario

IMPORTS = (
    "import inet.node.inet.*; import inet.common.scenario.ScenarioManager; import ned.*;"
    " import inet.networklayer.configurator.ipv4.Ipv4NetworkConfigurator;"
)
PAIR = """
network Net {
    submodules:
        configurator: Ipv4NetworkConfigurator;
        manager: ScenarioManager;
        a: StandardHost;
        b: StandardHost;
    connections:
        a.pppg++ <--> { datarate = default(1Mbps); delay = default(1ms); } <--> b.pppg++;
}
"""
TRAFFIC = """
sim-time-limit = 10s
*.a.numApps = 1
*.a.app[0].typename = "UdpBasicApp"
*.a.app[0].destAddresses = "b"
*.a.app[0].destPort = 7
*.a.app[0].messageLength = 90B
*.a.app[0].sendInterval = 1s
*.b.numApps = 1
*.b.app[0].typename = "UdpSink"
*.b.app[0].localPort = 7
"""


class Project:
    """A scenario's folder. The ini and NED text of a test start on line 1 of their files."""

    traffic = TRAFFIC

    def __init__(self, folder):
        self.folder = folder

    def file(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def write(self, ini="", ned=None):
        """Without NED text, it is two hosts of which one sends 125-byte frames each second."""
        self.file("net.ned", IMPORTS + (ned or PAIR))
        general, heading, configs = ini.partition("[Config")
        rest = "\nnetwork = Net\n" + ("" if ned else TRAFFIC)
        return self.file("omnetpp.ini", general + rest + heading + configs)

    def runs(self, ini, config=None, filter=None):
        return Scenario(self.write(ini), config).runs(filter)

    def build(self, ini="", ned=None, config=None, settings=None, seed=None):
        run = Scenario(self.write(ini, ned), config, settings).runs()[0]
        net = run.build(seed)
        self.notes = [self.shorten(note) for note in run.notes]
        return net

    def refusal(self, *arguments, **keywords):
        with pytest.raises(InputError) as caught:
            self.build(*arguments, **keywords).run()
        return self.shorten(str(caught.value))

    def shorten(self, text):
        return re.sub(re.escape(str(self.folder)) + r"[/\\]", "", text)

    @staticmethod
    def script(commands):
        return f'*.manager.script = xml("<scenario>{commands}</scenario>")'

    @staticmethod
    def arrivals(*seconds, trip=0.002):
        """90 bytes, 28 of UDP and IP and 7 of PPP take 1 ms at 1 Mbps, and the wire 1 ms more."""
        return pytest.approx([second + trip for second in seconds], abs=1e-12)

    @staticmethod
    def times(net, component="b.app[0]", name="packet_received"):
        return [row[2] for row in net.run().series.rows() if row[:2] == (component, name)]


@pytest.fixture
def project(tmp_path):
    return Project(Path(tmp_path))
