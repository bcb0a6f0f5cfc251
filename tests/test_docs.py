"""Runs each page's examples.

A page's `python` blocks run in order, in one module. A `text` block right after one is its exact
output. A block with title="NAME" is saved under that name, and a `py` block is not run.
"""

import re
import shutil

import pytest
from support import ROOT, python

FENCE = re.compile(
    r"^```(?P<kind>\w*)(?: title=\"(?P<title>[^\"]+)\")?\n(?P<body>.*?)^```$", re.M | re.S
)
LINK = re.compile(r"\]\((?!\w+:|#)([^)#]+)")
SEPARATOR = "=== the next block ==="
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]


def each(pages):
    return pytest.mark.parametrize("page", sorted(pages), ids=lambda p: str(p.relative_to(ROOT)))


def trimmed(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


@each(page for page in PAGES if "```python\n" in page.read_text(encoding="utf-8"))
def test_a_pages_examples_print_what_it_says(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    text = page.read_text(encoding="utf-8")
    program, expected, end_of_code = [], [], None
    for block in FENCE.finditer(text):
        if block["title"]:
            program.append(
                f"open({block['title']!r}, 'w', encoding='utf-8').write({block['body']!r})"
            )
        elif block["kind"] == "python":
            program += [block["body"], f"print({SEPARATOR!r})"]
            expected.append(None)
            end_of_code = block.end()
        elif (
            block["kind"] == "text"
            and end_of_code
            and not text[end_of_code : block.start()].strip()
        ):
            expected[-1] = block["body"]
    (tmp_path / "page.py").write_text("\n".join(program), encoding="utf-8")

    run = python("page.py", cwd=tmp_path, MPLBACKEND="Agg", PYTHONUTF8="1")

    assert run.returncode == 0, run.stderr
    for printed, promised in zip(run.stdout.split(SEPARATOR), expected, strict=False):
        if promised is not None:
            assert trimmed(printed) == trimmed(promised)


@each(PAGES)
def test_a_pages_links_lead_somewhere(page):
    targets = LINK.findall(FENCE.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_parameter_reference_is_what_make_docs_writes():
    page = python(ROOT / "scripts" / "parameter_reference.py", PYTHONUTF8="1").stdout
    assert page == (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
