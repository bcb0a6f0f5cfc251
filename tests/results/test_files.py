import csv
import json

import pytest
from support import REFERENCE, line_with_flow, series

import tickwire as tw

TABLES = ["flows", "drops", "scalars", "outages", "series"]


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_saved_results_come_back_whole(results, tmp_path, format):
    [folder] = results.save(tmp_path, format)
    again = tw.read_results(folder)
    for table in TABLES:
        assert getattr(again, table).height and getattr(again, table).equals(
            getattr(results, table)
        )
    assert str(again) == str(results)
    assert (again.fingerprint, again.ledger) == (results.fingerprint, results.ledger)


def test_series_that_streamed_to_disk_equal_those_kept_in_memory(tmp_path):
    kept = line_with_flow(send_interval="1ms", message_length=50).run(until=60).series
    line_with_flow(send_interval="1ms", message_length=50).run(until=60, output=tmp_path)
    assert kept.height > 150_000
    assert tw.read_results(tmp_path / "run").series.equals(kept)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_earlier_results_are_replaced_only_on_request_and_a_users_notes_never(results, tmp_path):
    assert [results.save(tmp_path)[0].name for _ in range(2)] == ["run", "run_2"]
    (tmp_path / "run" / "notes.txt").write_text("mine")
    results.save(tmp_path, "csv", overwrite=True)
    assert {path.suffix for path in (tmp_path / "run").iterdir()} == {".csv", ".json", ".txt"}


def test_a_save_that_fails_leaves_the_earlier_one_and_nothing_else(results, tmp_path, monkeypatch):
    results.save(tmp_path)

    def full_disk(*_):
        raise OSError("no space left")

    monkeypatch.setattr(type(results.rows.series), "frames", full_disk)
    with pytest.raises(OSError, match="no space"):
        results.save(tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]
    assert tw.read_results(tmp_path / "run").flows.equals(results.flows)


def test_a_name_cannot_lead_out_of_the_folder(results, tmp_path):
    [saved] = results.save(tmp_path / "inner", name="../outer")
    assert saved.parent == tmp_path / "inner"


@pytest.mark.parametrize("name", ["=1+1", "'=quoted", "@sum", 'a "b", é\nc'])
def test_a_name_stays_text_in_csv_and_comes_back(oddly_named, tmp_path, name):
    [folder] = oddly_named(name).save(tmp_path, "csv")
    with (folder / "series.csv").open(encoding="utf-8", newline="") as file:
        assert not any(row["name"].startswith(("=", "@")) for row in csv.DictReader(file))
    assert tw.read_results(folder).series["name"].to_list() == [name, name]


def of_a_later_release(folder):
    description = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(description | {"format_version": 3}))


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda folder: (folder / "run.json").write_text("{"), "run.json.*damaged"),
        (lambda folder: (folder / "run.json").write_text('{"format_version": 1}'), "damaged"),
        (lambda folder: (folder / "flows.parquet").write_text("x"), "flows.parquet.*damaged"),
        (lambda folder: (folder / "drops.parquet").unlink(), "drops.parquet.*missing"),
        (of_a_later_release, "versions up to 2, not 3"),
    ],
)
def test_damaged_results_are_refused_with_their_file(results, tmp_path, damage, words):
    [folder] = results.save(tmp_path)
    damage(folder)
    with pytest.raises(tw.InputError, match=words):
        tw.read_results(folder)


def test_a_misspelt_folder_gets_a_suggestion(results, tmp_path):
    results.save(tmp_path, name="bottleneck")
    with pytest.raises(tw.InputError, match=r"(?s)no such.*bottleneck"):
        tw.read_results(tmp_path / "botleneck")


@pytest.mark.parametrize("format", ["parquet", "csv"])
def test_a_run_that_the_first_release_stored_opens_with_its_own_figures(format, tmp_path):
    """Two flows of ten datagrams of 1000 bytes, 0.1 s apart, that each take 9.28 ms."""
    old = tw.read_results(REFERENCE / "results-0.1.0" / format)
    for run in old, tw.read_results(old.save(tmp_path, format)[0]):
        assert run.flows["delivered_bytes", "start"].rows() == [(10_000, None)] * 2
        assert run.flows["throughput"].to_list() == pytest.approx([80e3 / 0.90928] * 2)
        assert run.scalar("b.app[0]", "packet_received:count") == 10
        assert len(series(run, "b.app[0]", "packet_received")) == 10
        assert "all 2 flows" in str(run)
        assert len(run.plot_series().axes[0].lines) == 2
