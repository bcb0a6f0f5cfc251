import random

import pytest

from tickwire.scenario.patterns import Branch, Cursor, Scope, compile_pattern, full_name


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ("*.x", "Net.x", "Net.host.x"),
        ("**.x", "Net.host.x", "x"),
        ("a?c", "abc", "a.c"),
        ("host[2..10]", "host[10]", "host[11]"),
        ("host[..3]", "host[0]", "host0"),
        ("host{9..11}", "host10", "host100"),
        ("host[*]", "host[5]", "host"),
        ("{a-cx}1", "x1", "d1"),
        ("{^a-c}1", "d1", "b1"),
        (r"a\*", "a*", "ab"),
    ],
)
def test_wildcards_follow_the_manual(pattern, fitting, other):
    assert compile_pattern(pattern).fullmatch(fitting)
    assert not compile_pattern(pattern).fullmatch(other)


def test_the_index_finds_what_trying_every_pattern_finds():
    rng = random.Random(2)
    steps = ["*", "**", "a", "b", "a[*]", "a[1]", "a[1..2]", "a[2..]", "*[0]", "a*"]
    steps += ["?[{0..1}]", "**b", "a**", "b[..999]"]
    patterns = [
        ".".join([*rng.choices(steps, k=rng.randint(1, 3)), rng.choice(["x", "y", "*", "**x"])])
        for _ in range(200)
    ]
    root = Branch()
    for pattern in patterns:
        root.add(pattern, pattern)
    top, matches = Scope(frozenset([Cursor(root, 0, 0)])), 0
    for _ in range(150):
        path = [
            (rng.choice(["a", "b", "ab"]), rng.choice([None, 0, 1, 2, 3]))
            for _ in range(rng.randint(1, 4))
        ]
        scope = top
        for name, index in path:
            scope = scope.step(name, index)
        text = ".".join(full_name(*step) for step in path) + ".x"
        expected = {pattern for pattern in patterns if compile_pattern(pattern).fullmatch(text)}
        assert {item for _, _, item in scope.matches(["x"])} == expected, text
        matches += len(expected)
    assert matches > 1000


def test_elements_that_no_key_tells_apart_share_a_scope():
    root = Branch()
    root.add("host[*].x", 1)
    root.add("host[7].x", 2)
    top = Scope(frozenset([Cursor(root, 0, 0)]))
    assert len({top.step("host", index) for index in range(100)}) == 2
