import gzip
import itertools
import math

import pytest

import tickwire as tw
from tickwire.kernel.random import RandomStream


def area(width, height):
    return {
        "constraint_area_min_x": 0,
        "constraint_area_max_x": width,
        "constraint_area_min_y": 0,
        "constraint_area_max_y": height,
    }


def path(model, times, start=0.0):
    model.begin(RandomStream(1, "mover"), start)
    return [pytest.approx(model.position(time)[:2], abs=1e-9) for time in times]


def test_a_mass_that_always_turns_right_angles_draws_a_square():
    model = tw.MassMobility(
        initial_x=0,
        initial_y=0,
        initial_movement_heading=-90,
        angle_delta=90,
        change_interval=2,
        speed=5,
    )
    assert path(model, [1, 2, 4, 6, 8]) == [(5, 0), (10, 0), (10, 10), (0, 10), (0, 0)]


def test_a_mass_keeps_the_heading_that_a_wall_gave_it():
    start = {"initial_x": 5, "initial_y": 5, "initial_movement_heading": 0}
    model = tw.MassMobility(**start, **area(10, 10), angle_delta=0, change_interval=7, speed=1)
    assert path(model, [5, 7, 12]) == [(10, 5), (8, 5), (3, 5)]


def test_a_mass_stays_in_its_area_at_its_speed():
    model = tw.MassMobility(
        **area(50, 30), angle_delta=tw.normal(0, 30), change_interval=tw.uniform(1, 2), speed=10
    )
    model.begin(RandomStream(1, "mover"))
    points = [model.position(step / 100) for step in range(5000)]
    steps = [math.dist(a, b) for a, b in itertools.pairwise(points)]
    assert all(0 <= x <= 50 and 0 <= y <= 30 for x, y, _ in points)
    assert max(steps) <= 0.1 + 1e-9 and sum(steps) > 495


def test_a_rectangle_is_walked_either_way():
    forward = tw.RectangleMobility(**area(40, 20), start_pos=1.5, speed=10)
    assert path(forward, [0, 1, 3, 6, 8, 12]) == [
        (40, 10),
        (40, 20),
        (20, 20),
        (0, 10),
        (10, 0),
        (40, 10),
    ]
    backward = tw.RectangleMobility(**area(40, 20), speed=-10)
    assert path(backward, [1, 3]) == [(0, 10), (10, 20)]


def test_a_grid_fills_its_area_row_by_row():
    models = [
        tw.StaticGridMobility(**area(300, 300), index=index, num_hosts=7) for index in (0, 2, 6)
    ]
    assert [path(model, [5])[0] for model in models] == [(50, 50), (250, 50), (50, 250)]


def test_a_grid_with_given_cells_needs_no_area():
    model = tw.StaticGridMobility(index=5, num_hosts=6, columns=2, separation_x=10, separation_y=20)
    assert path(model, [0]) == [(15, 50)]


TRACE = "0 0 0\n1 100 100 3 180 100 3 0 0 5 0 50\n"
TIMES, PLACES = [0, 1, 2, 4, 9], [(100, 100), (100, 100), (140, 100), (0, 25), (0, 50)]


@pytest.mark.parametrize(
    "text",
    [TRACE, "\ufeff" + TRACE, "\n" + TRACE.replace("\n", "\r\n\r\n"), TRACE.replace(" ", "\t")],
)
def test_a_trace_is_followed_between_its_waypoints(tmp_path, text):
    file = tmp_path / "é.movements"
    file.write_bytes(text.encode())
    assert path(tw.BonnMotionMobility(trace_file=file, node_id=1), TIMES) == PLACES


def test_a_node_that_joins_late_is_where_its_trace_says(tmp_path):
    (tmp_path / "t").write_text(TRACE)
    model = tw.BonnMotionMobility(trace_file=tmp_path / "t", node_id=1)
    assert path(model, TIMES[3:], start=4.0) == PLACES[3:]


def test_a_trace_can_have_heights(tmp_path):
    (tmp_path / "t").write_text("0 0 0 0 10 10 20 30")
    model = tw.BonnMotionMobility(trace_file=tmp_path / "t", node_id=0, is_3d=True)
    model.begin(RandomStream(1, "mover"))
    assert model.position(5) == pytest.approx((5, 10, 15))


def test_bonnmotions_own_output_is_packed_and_says_that_it_has_heights(tmp_path):
    file = tmp_path / "walk.movements.gz"
    file.write_bytes(
        gzip.compress(b"#3D\n0.0 9.0 9.0 9.0\n0.0 0.0 0.0 1.0E-4 10.0 10.0 20.0 3.0E1\n")
    )
    model = tw.BonnMotionMobility(trace_file=file, node_id=1)
    model.begin(RandomStream(1, "mover"))
    assert model.position(5) == pytest.approx((5, 10, 15.00005))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"0 0 0\n", "lines for 1 nodes only"),
        (b"0 0 0\n\n1 2", "t:3: needs whole groups of 3"),
        (b"0 0 0\n1 2 nan", "t:2: needs whole groups of 3 finite"),
        (b"0 0 0\n1 2 x", "t:2: could not convert"),
        (b"0 0 0\n2 0 0 1 0 0", "t:2: the times go backwards"),
        (b"0 0 0\n0 0 0 1 999 0", "t:2: x=999m is outside the area"),
        (b"\x1f\x8b\x08", "t:1: this is not UTF-8 text"),
        (b"0.0\n5.0\n5.0\n0.0\n", "t:2: .* DisasterArea"),
        (None, "cannot read"),
    ],
)
def test_a_bad_trace_is_refused_with_its_line(tmp_path, text, message):
    if text is not None:
        (tmp_path / "t").write_bytes(text)
    with pytest.raises(tw.InputError, match=message):
        path(tw.BonnMotionMobility(trace_file=tmp_path / "t", node_id=1, **area(400, 400)), [0])
