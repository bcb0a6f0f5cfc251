import pytest

RECORDER = '*.b.numPcapRecorders = 1\n*.b.pcapRecorder[0].pcapFile = "results/b.pcap"\n'
PPP_AND_IP = b"\xff\x03\x00\x21\x45"


@pytest.mark.parametrize(
    ("line", "frames"),
    [("", 9), ('**.moduleNamePatterns = "ppp[0]"', 9), ('**.moduleNamePatterns = "eth[*]"', 0)],
)
def test_a_recorder_writes_the_interfaces_that_it_names_once_it_runs(
    project, monkeypatch, line, frames
):
    monkeypatch.chdir(project.folder)
    net, file = project.build(RECORDER + line), project.folder / "results" / "b.pcap"
    net.initialize()
    assert not file.exists()
    net.run()
    assert file.read_bytes().count(PPP_AND_IP) == frames


def test_a_filter_is_refused(project):
    assert "packetFilter" in project.refusal(RECORDER + '**.packetFilter = "Udp*"')
