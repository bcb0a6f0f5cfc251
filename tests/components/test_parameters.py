import numpy as np
import pytest
from support import line, line_with_flow, sender, series

import tickwire as tw


def send_times(app, until=1):
    net = line()
    net["client"].add(app)
    return series(net.run(until=until), "client.app[0]", "packet_sent")


def test_a_class_attribute_overrides_a_built_in_default_and_a_keyword_overrides_that():
    class Quick(tw.UdpBasicApp):
        dest_addresses, dest_port, message_length = "server", 1, "1KiB"
        send_interval = "400ms"

    class Quicker(Quick):
        send_interval = 0.3

    class Inheritor(Quick):
        pass

    assert send_times(Quick()) == [0.4, 0.8]
    assert send_times(Quicker()) == [0.3, 0.6, 0.9]
    assert send_times(Inheritor()) == [0.4, 0.8]
    assert send_times(Quick(send_interval=0.5)) == [0.5, 1]


def test_a_plain_mixin_overrides_a_default():
    class Slowly:
        send_interval = 0.75

    class Mixed(Slowly, tw.UdpBasicApp):
        pass

    assert send_times(Mixed(dest_addresses="server", dest_port=1, message_length=1)) == [0.75]


def test_a_users_own_parameter_has_units_and_checks():
    class Heater(tw.Component):
        power = tw.Param("2kW", "W", "what it draws", minimum=0)

    assert (Heater().power, Heater(power="50mW").power) == (2000, 0.05)
    with pytest.raises(tw.InputError, match="power: must be 0W or more"):
        Heater(power=-1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"send_intervall": 1}, "no such parameter. Did you mean 'send_interval'"),
        ({"send_interval": "10B"}, "send_interval: cannot convert B to s"),
        ({"send_interval": "10"}, "send_interval: the unit is missing"),
        ({"message_length": "10.5B"}, "whole number"),
        ({"message_length": 70_000}, "65507B or less"),
        ({"dest_port": None}, "a number is needed"),
        ({"start_time": float("nan")}, "must be a number"),
        ({"start_time": tw.uniform(0, 1)}, "not volatile"),
        ({"dont_fragment": "yes"}, "must be a bool"),
    ],
)
def test_a_bad_parameter_is_refused(parameters, message):
    with pytest.raises(tw.InputError, match=message):
        sender(**parameters)


def test_a_missing_parameter_is_named_with_its_meaning():
    with pytest.raises(tw.InputError, match=r"local_port: needs a value\. It is the port"):
        tw.UdpSink()


def test_numpy_scalars_are_numbers():
    app = sender(dest_port=np.int32(5), message_length=np.int64(9), send_interval=np.float32(0.5))
    assert send_times(app) == [0.5, 1]


def test_a_volatile_parameter_takes_a_function_with_or_without_the_stream():
    gaps = iter(["100ms", 0.2, 0.3, 9])
    assert send_times(sender(send_interval=lambda: next(gaps))) == [0.1, 0.3, 0.6]
    assert send_times(sender(send_interval=lambda random: random.uniform(0.5, 0.5))) == [0.5, 1]


def test_a_draw_out_of_range_is_refused_by_name():
    with pytest.raises(tw.InputError, match=r"app\[0\]: send_interval: must be 0s or more"):
        send_times(sender(start_time=0, send_interval=tw.normal(0.01, 0.01)))


def test_a_parameter_changes_in_mid_run_wholly_or_not_at_all():
    net = line_with_flow()
    app = net["client.app[0]"]
    net.run(until=1.5)
    with pytest.raises(tw.InputError):
        app.change(message_length=5, send_interval="1B")
    app.change(send_interval="250ms")
    results = net.run(until=2.5)
    assert series(results, app.path, "packet_sent") == [1, 2, 2.25, 2.5]
    assert set(series(results, app.path, "packet_sent", "value")) == {1000}
