"""Where Python's defaults are those of real systems, a scenario has those of INET 4.5.4."""

import pytest


@pytest.mark.parametrize(
    ("ini", "path", "expected"),
    [
        ("", "a", {"time_to_live": 32}),
        ("", "a.ppp[0].queue", {"packet_capacity": 10_000}),
        ('**.queue.typename = "RedDropperQueue"', "a.ppp[0].queue", {"pkrate": 150}),
    ],
)
def test_a_module_has_inets_defaults(project, ini, path, expected):
    component = project.build(ini)[path]
    assert {name: getattr(component, name) for name in expected} == expected


def test_arp_and_tcp_have_none_of_linuxs_refinements(project):
    host = project.build()["a"]
    assert host.arp.retry_jitter == host.tcp.quick_acks == 0
    assert host.tcp.acks_full_pairs
    assert not host.tcp.minshall_enabled and not host.tcp.dctcp_all_ect


def test_a_switch_and_rip_have_inets_timers(project):
    net = project.build(
        ned="""import inet.node.ethernet.EthernetSwitch; import inet.node.rip.RipRouter;
        network Net { submodules:
            configurator: Ipv4NetworkConfigurator; switch: EthernetSwitch; router: RipRouter; }"""
    )
    assert net["switch"].aging_time == 120
    assert (net["router.rip"].triggers_at_once, net["router.rip"].update_jitter) == (False, 0)
