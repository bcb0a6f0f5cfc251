import math
import random
import re

import pytest

from tickwire.kernel.errors import InputError, Place
from tickwire.scenario.expression import Context, evaluate
from tickwire.scenario.ned import parse_expression
from tickwire.scenario.values import Quantity


def value_of(text):
    return evaluate(parse_expression(text), Context(Place("test.ini", 1)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2 * 3 - 4", 3),
        ("2 ^ 3 ^ 2", 512),
        ("-2 ^ 2", 4),  # the manual puts unary minus above ^
        ("7 / 2", 3.5),
        ("-7 % 3", -1),
        ("int(-3.5)", -4),
        ("1 << 2 + 1", 8),
        ("6 & 3 | 8 # 1", 11),
        ("0x1F", 31),
        ("true ## true || !false && false", False),
        ("false ? 1 : true ? 2 : 3", 2),
        ("false && 1 % 0 == 0", False),
        ("2 <=> 3", -1),
        ("1s 250ms", Quantity(1250, "ms")),
        ("1KiB + 2B", Quantity(1026, "B")),
        ("10 Mbps / 4", Quantity(2.5, "Mbps")),
        ("5µs", Quantity(5, "us")),
        ("1day + 2 hours", Quantity(26, "h")),
        ("1min / 20s", 3.0),
        ("999ms < 1s", True),
        ("max(0.5s, 800ms)", Quantity(800, "ms")),
        ("min(2, 3)", 2),
        ("ms(2s)", Quantity(2000.0, "ms")),
        ("dropUnit(3kg)", 3),
        ("1 / 0", math.inf),
        ('"host[" + string(1 + 1) + "]"', "host[2]"),
        (r'"a\"b\n" + ' + "'c'", 'a"b\nc'),
        ('"host12" =~ "host{10..20}"', True),
        ('substringAfterLast("a.b.c", ".") + tail("xyz", 2) + substring("abcd", 1, 2)', "cyzbc"),
        ('replaceFirst("aaa", "a", "b", 1)', "aba"),
        ('choose(1, "x y z")', "y"),
        ("select(2, 10, 20, 30)", 30),
        ('int("-12") + int(true)', -11),
        ("{a: [1, 2,], 'b': 3}.get('a').size()", 2),
        ('parseCSV("1, 2s, x")', [[1, Quantity(2, "s"), "x"]]),
        ('eval("1 + 1")', 2),
    ],
)
def test_expressions_mean_what_the_manual_says(text, expected):
    result = value_of(text)
    assert (result, type(result)) == (expected, type(expected))


def test_random_arithmetic_agrees_with_python():
    rng = random.Random(1)
    for _ in range(200):
        terms = [f"{rng.randint(1, 9)} {rng.choice('+-*/')}" for _ in range(rng.randint(1, 8))]
        text = " ".join(terms) + " 2"
        assert value_of(text) == pytest.approx(eval(text)), text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1s + 1", "cannot be combined"),
        ("1s + 1m", "cannot convert"),
        ("2s * 3s", "cannot multiply"),
        ("3dB + 3dB", "ambiguous"),
        ('"a" + 1', "string(...)"),
        ("1 ? 2 : 3", "true or false"),
        ("9 ^ 9 ^ 9", "cannot evaluate"),
        ("2 ^ 63", "overflow"),
        ("sqrt(1, 2)", "cannot evaluate sqrt(1, 2)"),
        ("exponentail(1s)", "Did you mean 'exponential'?"),
        ("1 +", "syntax error"),
        ("0xx1F", "unknown unit"),
        ("5;", "Leave the ';' out"),
        ('__import__("os")', "unknown function"),
        ('"".__class__', "an array or an object is needed"),
        ("-" * 1000 + "1", "too many levels"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        value_of(text)


@pytest.mark.parametrize("path", ["/r/x[1]", "//x[@id='b']", "/*/*[@id='b']"])
def test_an_xml_path_picks_an_element(path):
    assert value_of(f"xml(\"<r><x id='a'/><x id='b'/></r>\", \"{path}\")").get("id") == "b"


def test_xml_entities_are_refused():
    with pytest.raises(InputError, match="entity"):
        value_of("xml(\"<!DOCTYPE r [<!ENTITY e 'text'>]><r>&e;</r>\")")
