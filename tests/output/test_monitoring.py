"""Totals, slices, gates, gaps and drift at a terminal."""

import re

import pandas as pd
import pytest

from evalsql import Predictions
from tests.support import EXAMPLE

CHURN = (EXAMPLE, "--label", "churned")
JANUARY = ("--baseline", "day < '2026-02-01'")
WEEKLY = ("--time", "day", "--every", "week")


def cells(text):
    return [re.split(" {2,}", line.strip()) for line in str(text).splitlines()]


def planted(columns):
    """Four cells of 40 cases. The model is wrong on all of the first, and right elsewhere."""
    frame = pd.DataFrame(columns).assign(label=1, score=[0.1, 0.9, 0.9, 0.9], c=40)
    return Predictions(frame, count="c").slices(list(columns)).run()


def shops(count, failing):
    """Two cases a shop: both right, or both wrong."""
    rows = [(shop, label, label ^ (shop in failing)) for shop in range(count) for label in (0, 1)]
    return pd.DataFrame(rows, columns=["shop", "label", "guess"])


def test_a_slice_is_a_condition():
    lines = cells(planted({"region": list("ssnn"), "device": list("aiai")}))
    assert lines[0] == ["slice", "n", "value", "rest_value", "z", "p_value"]
    assert lines[2][:4] == ["region = s, device = a", "40", "1.0000", "0.0000"]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": [None, None, "x", "x"], "b": [1, 2, 1, 2]}, "a is NULL, b = 1"),
        ({"a": ["NULL", "NULL", "x", "x"], "b": ["", "y", "", "y"]}, "a = 'NULL', b = ''"),
        ({"a": list("xxxx"), "b": list("xxxx"), "a, b": list("pqqq")}, '"a, b" = p'),
        ({"a, b": list("pppp"), "a": list("xxyy"), "b": list("xyxy")}, "a = x, b = x"),
        ({"a": ["\x1b[2J", "x", "x", "x"]}, r"a = \x1b[2J"),
    ],
)
def test_a_condition_cannot_be_misread(columns, expected):
    assert cells(planted(columns))[2][0] == expected


def test_a_long_slice_goes_on_to_another_line():
    text = str(planted({"first_" * 4: list("ssnn"), "second_" * 3: list("aiai")}))
    assert [line[0] for line in cells(text)[2:4]] == [
        "first_" * 4 + " = s,",
        "second_" * 3 + " = a",
    ]
    assert max(map(len, text.splitlines())) <= 80


def test_no_slice_is_said_in_words():
    query = Predictions(shops(4, {1}), prediction="guess").slices("shop")
    assert str(query.run()).startswith("No slice stands out")
    assert "the gate fails" in str(query.require("z < 3").run())


def test_a_total_is_not_the_null_group(cli, saved):
    path = saved("g,label,score\na,1,.9\na,0,.1\n,1,.2\n,0,.8\n")
    lines = cells(cli("auc", path, "--by", "g", "--total").out)
    assert [line[:2] for line in lines[2:]] == [["a", "2"], ["NULL", "2"], ["all", "4"]]
    matrices = cli("confusion", path, "--by", "g", "--total").out
    assert re.findall("^g: .*", matrices, re.MULTILINE) == ["g: a", "g: NULL", "g: all"]


def test_a_group_named_all_is_told_from_the_total(cli, saved):
    lines = cells(
        cli("auc", saved("g,label,score\nall,1,.9\nall,0,.1\n"), "--by", "g", "--total").out
    )
    assert [line[:2] for line in lines[2:4]] == [["all", "false"], ["all", "true"]]


def test_a_users_column_named_total_is_a_key_like_any(cli, saved):
    path = saved("g,total,label,score\na,true,1,.9\na,true,0,.1\n")
    assert cli("auc", path, "--by", "g", "--by", "total").out.startswith("g: a, total: true")
    path = saved("g,total,label,score\n,true,1,.9\n,true,0,.1\n")
    assert cli("auc", path, "--by", "g", "--by", "total").out.startswith("g: NULL, total: true")


@pytest.mark.parametrize(
    ("multiclass", "command", "rule", "rows", "failures"),
    [
        (False, "summary", "accuracy > 0.5", 100, 2),
        (False, "metrics", "recall > 0.5", 100, 2),
        (True, "metrics", "recall > 0.5", 200, 4),
    ],
)
def test_a_long_gate_shows_its_failures(multiclass, command, rule, rows, failures):
    predictions = Predictions(
        shops(100, {50, 70}), prediction="guess", by="shop", multiclass=multiclass
    )
    result = getattr(predictions, command)().require(rule).run()
    body = cells(result)[2 : 2 + failures]
    assert {(line[0], line[-1]) for line in body} == {("50", "false"), ("70", "false")}
    verdict = f"Of {rows} rows, {failures} failed and {rows - failures} passed."
    assert verdict in str(result)
    assert verdict in result._repr_html_()
    assert result._repr_html_().count("<td>false</td>") == failures


def test_thousands_of_failures_are_counted_and_a_file_has_them_all(tmp_path):
    predictions = Predictions(shops(3000, range(500, 3000)), prediction="guess", by="shop")
    result = predictions.check("accuracy > 0.5").run()
    assert [line[0] for line in cells(result)[2:42]] == list(map(str, range(500, 540)))
    assert "2,500 failed and 500 passed.\nShowing the first 40 failures." in str(result)
    result.write(tmp_path / "gate.txt")
    assert (tmp_path / "gate.txt").read_text().count("false") == 2500


def test_a_long_gate_that_passes_says_so():
    predictions = Predictions(shops(100, ()), prediction="guess", by="shop")
    assert "All 100 rows passed." in str(predictions.check("accuracy > 0.5").run())


@pytest.mark.parametrize("multiclass", [False, True])
@pytest.mark.parametrize(("command", "rule"), [("confusion", "n < 0"), ("metrics", "recall > 2")])
@pytest.mark.parametrize("count", [1, 8])
def test_every_form_shows_every_verdict(multiclass, command, rule, count):
    predictions = Predictions(
        shops(count, ()), prediction="guess", by="shop", multiclass=multiclass
    )
    result = getattr(predictions, command)().require(rule).run()
    assert len(re.findall("false$", str(result), re.MULTILINE)) == len(result)


@pytest.mark.parametrize(
    ("arguments", "wanted"),
    [
        (["spread", *CHURN, "--across", "region", "--metric", "auc,f1"], "metric mean lowest"),
        (["gaps", *CHURN, *JANUARY, *WEEKLY], "period metric n value diff"),
        (["drift", EXAMPLE, *JANUARY, *WEEKLY], "period n psi ks"),
        (["drift", EXAMPLE, *JANUARY, *WEEKLY, "--require", "psi < 9"], "psi passed"),
    ],
)
def test_monitoring_fits_80_columns(cli, arguments, wanted):
    lines = cli(*arguments).out.splitlines()
    assert max(map(len, lines)) <= 80
    assert set(wanted.split()) <= set(" ".join(lines[:2]).split())
    assert not re.search(r"\.\d{5}", "\n".join(lines))
