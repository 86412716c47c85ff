"""Which columns a terminal shows, and how their numbers read."""

import re

import pytest

from evalsql import Predictions
from tests.support import EXAMPLE

REGIONS = (EXAMPLE, "--label", "churned", "--by", "region")


@pytest.fixture
def at(cli, monkeypatch):
    """The first row's cells by header, and the whole text."""

    def run(width, *arguments):
        monkeypatch.setenv("COLUMNS", str(width))
        text = cli(*arguments).out
        header, _, first, *_ = lines = text.splitlines()
        assert max(map(len, lines)) <= width
        return dict(zip(header.split(), re.split(" {2,}", first.strip()), strict=True)), text

    return run


@pytest.mark.parametrize("width", [60, 80, 200])
def test_intervals_and_n_are_shown_at_any_width(at, saved, width):
    # Newcombe (1998), table I: Wilson's interval for 81 of 263.
    path = saved("g,label,score,c\na,1,0.9,81\na,0,0.9,182\na,0,0.1,7\nb,1,0.9,1\n")
    row, _ = at(width, "metrics", path, "--count", "c", "--by", "g", "--ci")
    assert (row["g"], row["n"], row["precision"]) == ("a", "270", "0.3080 [0.2553, 0.3662]")


@pytest.mark.parametrize(
    ("width", "arguments", "wanted"),
    [
        (200, ["summary"], "ks log_loss brier"),
        (60, ["summary", "--require", "kappa > 0"], "kappa passed"),
        (50, ["auc", "--max-fpr", "0.1", "--ci"], "auc partial_auc"),
        (50, ["threshold", "--cost-fp", "1", "--cost-fn", "5"], "threshold cost"),
        (70, ["compare", "--score", "score", "--score", "old_score"], "model_b auc_diff"),
    ],
)
def test_what_was_asked_for_is_shown(at, width, arguments, wanted):
    row, _ = at(width, *arguments, *REGIONS)
    assert {"region", "n", *wanted.split()} <= set(row)


def test_a_metric_that_does_not_fit_leaves_its_room_to_the_next(at):
    # The keys and the first two take 11 + 20 + 19 columns. The third needs 15, and auc 8.
    names = "normalized_entropy,balanced_accuracy,excluded_rate,auc,f1"
    row, _ = at(60, "summary", *REGIONS, "--metric", names)
    assert list(row) == ["region", "n", "normalized_entropy", "balanced_accuracy", "auc"]


@pytest.mark.parametrize("width", range(50, 110, 12))
def test_an_interval_and_a_matrix_are_whole_or_absent(at, width):
    row, text = at(width, "metrics", *REGIONS, "--ci")
    assert not [name for name in row if name.endswith(("_low", "_high"))]
    assert len({"tp", "fp", "fn", "tn"} & set(row)) in (0, 4)
    assert f"Showing {len(row) + 2 * str(row).count('[')} of 44 columns." in text


def test_the_last_line_names_metric_where_it_chooses_columns(at):
    assert "Choose with --metric." in at(80, "summary", *REGIONS)[1]
    text = at(80, "threshold", *REGIONS, "--maximize", "f1")[1]
    assert text.endswith("columns. For all, add --format csv.\n")
    result = Predictions(EXAMPLE, label="churned", by="region").summary().run()
    assert repr(result).endswith("Choose with metric=. For all, use .to_dicts().")


def test_weighted_counts_have_few_decimals(at, saved):
    path = saved("g,label,score,w\na,1,0.9,277\na,0,0.9,12.3456\na,1,0.1,0.004\nb,0,0.1,1\n")
    row, _ = at(80, "metrics", path, "--weight", "w", "--by", "g", "--metric", "tp,fp,fn,tn")
    assert [row[name] for name in ("tp", "fp", "fn", "tn")] == ["277", "12.35", "0.0040", "0"]


def test_counts_keeps_scores_apart_and_lines_them_up(at, saved):
    _, text = at(80, "counts", saved("label,score\n1,0.5\n1,0.12341\n1,0.12342\n0,1\n"))
    scores = [line.split()[1] for line in text.splitlines()[2:]]
    assert scores == ["1.00000", "0.12341", "0.12342", "0.50000"]


def test_a_matrix_of_large_counts_fits_60_columns(cli, saved, monkeypatch):
    monkeypatch.setenv("COLUMNS", "60")
    text = cli("confusion", saved("label,score,c\n0,0.9,730281\n1,0.1,34357\n"), "--count", "c").out
    assert "730281 false positives" in text
    assert max(map(len, text.splitlines())) <= 60


@pytest.mark.parametrize(
    ("width", "gate", "has_values", "intervals"),
    [(80, [], True, 1), (110, [], True, 2), (80, ["--require", "ratio_low > 0"], False, 2)],
)
def test_the_ratios_interval_gives_way_to_the_values_unless_it_is_required(
    cli, monkeypatch, width, gate, has_values, intervals
):
    monkeypatch.setenv("COLUMNS", str(width))
    groups = ("--across", "region", "--baseline", "region = 'north'")
    lines = cli("gaps", EXAMPLE, "--label", "churned", *groups, "--metric", "f1", *gate).out
    (east,) = [line for line in lines.splitlines() if line.startswith("east")]
    assert len(east) <= width
    assert (lines.count("value") == 2, east.count("[")) == (has_values, intervals)
