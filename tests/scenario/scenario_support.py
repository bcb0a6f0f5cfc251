import pytest

# 90 bytes, 28 of UDP and IP and 7 of PPP take 1 ms at 1 Mbps, and the wire takes 1 ms more.
TRIP = 0.002


def arrivals(*seconds, trip=TRIP):
    return pytest.approx([second + trip for second in seconds], abs=1e-12)


def script(commands):
    return f'*.manager.script = xml("<scenario>{commands}</scenario>")'


