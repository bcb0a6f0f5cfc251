"""A value is read as it was written, or refused with its line. A comment may be in Latin-1."""

import json
import os

import pytest

import tickwire as tw
from tickwire.kernel.files import SOURCE_BYTES

NED = "simple Say { object word = default(0); } network Net { submodules: say: Say; }"


class Say(tw.Component):
    pass


@pytest.fixture
def word(tmp_path):
    def word(files, encoding="utf-8"):
        texts = {"net.ned": NED, "omnetpp.ini": ""} | files
        texts["omnetpp.ini"] += "\nnetwork = Net"
        for name, text in texts.items():
            (tmp_path / name).write_bytes(text.encode(encoding))
        return tw.load(tmp_path / "omnetpp.ini", modules=[Say])["say"].word

    return word


def reading(function, text):
    return {"omnetpp.ini": f'**.word = {function}("data")', "data": text}


def in_xml(text):
    return {"omnetpp.ini": '**.word = xmlattr(xmldoc("data"), "b")', "data": text}


@pytest.mark.parametrize(
    "files",
    [
        {"omnetpp.ini": '# András\n**.word = "x" # "András\'s"'},
        {"net.ned": "// András\n" + NED.replace("(0);", '("x"); // "András"\n')},
        reading("readJSON", '// András\n"x"'),
        in_xml('<!-- András --><a b="x"/>'),
    ],
)
def test_latin1_in_a_comment_loads(word, files):
    assert word(files, "latin-1") == "x"


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"omnetpp.ini": '# András\n**.word = "#Zürich"'}, "omnetpp.ini"),
        ({"net.ned": "\n" + NED.replace("0", '"//Zürich"')}, "net.ned"),
        (reading("readJSON", '\n"Zürich"'), "data"),
        (reading("readCSV", "# András\nZürich"), "data"),
        (reading("readFile", "\n# Zürich"), "data"),
        (in_xml('<!-- András -->\n<a b="Zürich"/>'), "data"),
    ],
)
def test_latin1_in_a_value_is_refused(word, files, name):
    assert "Zürich" in str(word(files))
    with pytest.raises(tw.InputError, match=f"{name}:2: .*UTF-8"):
        word(files, "latin-1")


def test_xml_is_read_in_the_encoding_that_it_declares(word):
    text = '<?xml version="1.0" encoding="windows-1252"?><a b="Zürich €"/>'
    assert word(in_xml(text), "cp1252") == "Zürich €"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_text_is_refused_by_name(word, encoding):
    with pytest.raises(tw.InputError, match=r"omnetpp.ini:1: .*UTF-16.* Save the file as UTF-8"):
        word({"omnetpp.ini": "[General]"}, encoding)


def test_an_oversized_file_is_refused(project):
    path = project.file("big.ini", "")
    os.truncate(path, SOURCE_BYTES + 1)
    with pytest.raises(tw.InputError, match="too many bytes"):
        tw.load(path)


def test_json_is_read_as_python_writes_it(word):
    value = {"Zürich": ["東京 🚀", "a\\u0041/\n", 1e-7, None]}
    assert word(reading("readJSON", json.dumps(value))) == value


def test_a_cell_of_csv_keeps_its_line_break(word):
    assert word(reading("readCSV", '"a\r\nb;",1\r\nc\u2028d,2')) == [["a\nb;", 1], ["c\u2028d", 2]]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (reading("readJSON", '{"a": 1,\n"b" 2}'), "data:2: syntax error"),
        (reading("readJSON", '"\\ud83d"'), "no whole character"),
        (reading("readCSV", "1,5;2\n3;4,5"), "apart by semicolons or tabs"),
        (reading("readCSV", "1\t2\n3\t4"), "apart by semicolons or tabs"),
    ],
)
def test_data_that_would_be_misread_is_refused(word, files, message):
    with pytest.raises(tw.InputError, match=message):
        word(files)
