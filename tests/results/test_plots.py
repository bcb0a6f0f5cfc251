import re

import pytest
from support import line_delay, tickwire

import tickwire as tw


def test_throughput_is_the_senders_rate_and_nothing_in_the_shaded_outage(results):
    [ax] = results.plot_series("throughput", window="250ms").axes
    rates = dict(ax.lines[0].get_xydata().tolist())
    assert [rates[0.5], rates[1.25], rates[2.0]] == pytest.approx([800e3, 0, 800e3])
    assert set(ax.collections[0].get_paths()[0].vertices[:, 0]) == {1, 1.5}
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("time (s)", "throughput (kbit/s)")


def test_the_distribution_of_a_constant_delay_is_one_step(results):
    [ax] = results.plot_cdf().axes
    delays, shares = ax.lines[0].get_data()
    assert delays == pytest.approx(line_delay(1000))
    assert (shares[0], shares[-1], ax.get_xlabel()) == (0, 1, "delay (ms)")


def test_error_bars_are_the_summarys_intervals(study):
    [ax] = study.plot("delay_mean", x="size").axes
    bars = [(*low, high[1]) for low, high in ax.collections[0].get_segments()]
    intervals = study.summary("delay_mean")["low", "high"].rows()
    assert bars == [
        pytest.approx((x, *ends)) for x, ends in zip((100, 1000), intervals, strict=True)
    ]


@pytest.mark.parametrize("kind, start", [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_a_name_is_drawn_as_text_in_each_format(oddly_named, tmp_path, kind, start):
    name, file = r"$\nosuchsymbol$", tmp_path / f"plot.{kind}"
    oddly_named(name).plot_series(name, file=file)
    assert file.read_bytes().startswith(start)


def test_a_report_needs_no_other_file_and_keeps_names_as_text(oddly_named, tmp_path):
    oddly_named("<script>").report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}


@pytest.mark.parametrize(
    ("plot", "words"),
    [
        (lambda study: study.plot("delay_maen"), "delay_mean"),
        (lambda study: study.plot("delay_mean", x="sise"), "size"),
        (lambda study: study.plot_series("queue_lenght"), "queue_length"),
        (lambda study: study.plot_cdf(file="cdf.doc"), "png"),
    ],
)
def test_a_mistake_gets_a_suggestion(study, plot, words):
    with pytest.raises(tw.InputError, match=words):
        plot(study)


def test_the_command_draws_a_saved_study_and_writes_its_report(study, tmp_path):
    arguments = "--metric", "delay_mean", "-o", "delay.svg", "--report", "report.html"
    done = tickwire("plot", study.folder, *arguments, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "mean delay (ms)" in (tmp_path / "delay.svg").read_text(encoding="utf-8")
    assert "95% confidence" in (tmp_path / "report.html").read_text(encoding="utf-8")
