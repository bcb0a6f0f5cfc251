import math

import pytest

import tickwire as tw

HEADER = """version 3
run Sizes-{run}-20270105
attr configname Sizes
attr repetition {repetition}
attr seedset {run}
itervar size {size}
config network Net

"""
SCALARS = """par Net.host typename "\\"Host\\""
scalar Net.host "packets sent:count" {sent}
statistic Net.host delay:histogram
field count 3
field mean 0.25
attr unit s
bin -inf 0
bin 0 3
"""
VECTORS = """vector 0 Net.host delay:vector ETV
attr unit s
vector 1 Net.queue length:vector TV
0\t7\t0.5\t0.125
1\t0.75\t2
0\t9\t1.5\t1e-3
"""


def write(folder, name="a", run=0, size=100, repetition=0, sent=3, vectors=VECTORS):
    header = HEADER.format(run=run, size=size, repetition=repetition)
    (folder / f"{name}.sca").write_text(header + SCALARS.format(sent=sent))
    (folder / f"{name}.vec").write_text(header + vectors)
    return folder / f"{name}.sca"


@pytest.mark.parametrize("start, line_end", [(b"", b"\n"), (b"\xef\xbb\xbf", b"\r\n")])
def test_scalars_statistics_and_vectors_are_read(tmp_path, start, line_end):
    file = write(tmp_path)
    for each in tmp_path.iterdir():
        each.write_bytes(start + each.read_bytes().replace(b"\n", line_end))
    results = tw.read_results(file)
    assert results.scalars.rows() == [
        ("Net.host", "packets sent:count", 3, ""),
        ("Net.host", "delay:histogram:count", 3, ""),
        ("Net.host", "delay:histogram:mean", 0.25, "s"),
    ]
    assert sorted(results.series.rows()) == [
        ("Net.host", "delay:vector", 0.5, 0.125),
        ("Net.host", "delay:vector", 1.5, 0.001),
        ("Net.queue", "length:vector", 0.75, 2),
    ]


def test_a_folder_of_runs_is_a_study_over_its_iteration_variables(tmp_path):
    for run, (size, sent) in enumerate([(100, 1), (100, 3), (200, 10), (200, 20)]):
        write(tmp_path, f"r{run}", run, size, run % 2, sent)
    summary = tw.read_results(tmp_path).summary("Net.host.packets sent:count")
    assert summary["size", "runs", "mean"].rows() == [(100, 2, 2), (200, 2, 15)]


@pytest.mark.parametrize("last_line", ["0\t11\t2.5", "5\t2.5\t1", "0\t11\tlate\t1"])
def test_a_sample_that_is_cut_short_or_undeclared_is_refused_with_its_line(tmp_path, last_line):
    file = write(tmp_path, vectors=VECTORS + last_line)
    with pytest.raises(tw.InputError, match=r"a\.vec:15"):
        tw.read_results(file).series  # noqa: B018


def test_a_scalar_that_is_no_number_is_refused_with_its_line(tmp_path):
    with pytest.raises(tw.InputError, match=r"a\.sca:10.*'many'"):
        tw.read_results(write(tmp_path, sent="many"))


def test_ours_are_written_under_inets_names(results, tmp_path):
    again = tw.read_results(results.save(tmp_path, "omnetpp")[0])
    delivered = results.flows["delivered"].item()
    assert again.scalar("Network.server.app[0]", "packetReceived:count") == delivered
    assert again.series.filter(name="endToEndDelay:vector").height == delivered


def test_a_name_with_quotes_and_line_ends_stays_one_name(oddly_named, tmp_path):
    name = 'a "b"\nscalar x y 1 \\'
    again = tw.read_results(oddly_named(name).save(tmp_path, "omnetpp")[0])
    assert again.series["name"].to_list() == [f"{name}:vector"] * 2
    assert set(again.scalars["component"]) == {"Network.probe"}


SPELLINGS = {
    **dict.fromkeys(["inf", "+Inf", "Infinity", "1.#INF", "1.#INF00", "1.#INF00e+000"], math.inf),
    **dict.fromkeys(["-inf", "-1.#INF"], -math.inf),
    **dict.fromkeys(["NaN", "-nan", "-1.#IND", "1.#QNAN0", "-nan(ind)", "nan(snan)"], math.nan),
}


def test_every_c_librarys_infinity_and_nan_are_read(tmp_path):
    scalars = "".join(f"scalar Net.a s{n} {text}\n" for n, text in enumerate(SPELLINGS))
    samples = "".join(f"0\t{n}\t{text}\n" for n, text in enumerate(SPELLINGS))
    (tmp_path / "a.sca").write_text(f"run r\n{scalars}", newline="\r\n")
    (tmp_path / "a.vec").write_text(f"run r\nvector 0 Net.a v TV\n{samples}", newline="\r\n")
    results = tw.read_results(tmp_path / "a.sca")
    expected = pytest.approx(list(SPELLINGS.values()), nan_ok=True)
    assert results.scalars["value"].to_list() == expected
    assert results.series["value"].to_list() == expected


@pytest.mark.parametrize(
    ("name", "line"), [("a.sca", "scalar Net.Zürich n 1"), ("a.vec", "vector 0 Net.Zürich n TV")]
)
def test_latin1_is_refused_in_a_name_but_not_in_what_is_left_out(tmp_path, name, line):
    file, head = tmp_path / name, "run r\nattr inifile András.ini\n"
    file.write_text(head + line.replace("ü", "u"), "latin-1")
    results = tw.read_results(file)
    assert len(results.scalars) + len(results.series) == (name == "a.sca")
    file.write_text(head + line, "latin-1")
    with pytest.raises(tw.InputError, match=f"{name}:3: .* the byte 0xFC"):
        len(tw.read_results(file).series)
