"""Single rows, and chosen metrics, at a terminal."""

import re

from tests.support import EXAMPLE

CHURN = (EXAMPLE, "--label", "churned")


def card(outcome):
    """Each line's cells, by the first."""
    lines = [re.split(" {2,}", line) for line in outcome.out.splitlines() if line]
    return {name: cells for name, *cells in lines}


def test_mcnemars_card(cli, saved):
    # Only a is right 8 times and only b twice, so z is 6 / √10, and the standard error √8.2 / 20.
    path = saved("label,a,b,c\n1,1,0,8\n0,1,0,2\n1,1,1,10\n")
    lines = card(cli("compare", path, "--prediction", "a", "--prediction", "b", "--count", "c"))
    assert lines["accuracy_diff"] == ["0.3000", "[0.0194, 0.5806]", "a minus b"]
    assert lines["only_a"] == ["8", "cases that only a gets right"]
    assert lines["p_value"] == ["0.0577796", "McNemar's test, two-sided"]


def test_an_end_of_an_interval_that_stands_alone_has_its_own_line(cli):
    lines = card(cli("summary", *CHURN, "--metric", "auc,auc_low,recall_high"))
    assert list(lines) == ["n", "auc", "auc_low", "recall_high"]
    assert lines["auc"][1:] == ["area under the ROC curve"]


def test_chosen_metrics_are_one_paragraph(cli):
    text = cli("summary", *CHURN, "--metric", "ece,auc,accuracy", "--ci").out
    assert [len(part.splitlines()) for part in text.split("\n\n")] == [1, 3]
    assert text.count("[") == 2


def test_spiegelhalters_p_keeps_its_digits(cli, saved):
    # z is (30 - 20) * 0.6 / √(100 * 0.36 * 0.16), which is 2.5.
    path = saved("label,score,c\n1,0.2,30\n0,0.2,70\n")
    lines = card(cli("summary", path, "--count", "c", "--metric", "spiegelhalter_p"))
    assert lines["spiegelhalter_p"][0] == "0.0124193"


def test_the_card_of_a_paired_test_of_any_metric(cli, saved):
    # a has tp 18, fp 2 and fn 0, and b has tp 10, fp 0 and fn 8: F1 is 36/38 and 20/28.
    path = saved("label,a,b,c\n1,1,0,8\n0,1,0,2\n1,1,1,10\n")
    models = ("--prediction", "a", "--prediction", "b")
    lines = card(cli("compare", path, *models, "--count", "c", "--metric", "f1"))
    assert (lines["value_a"], lines["value_b"]) == (["0.9474"], ["0.7143"])
    diff, interval, meaning = lines["diff"]
    assert (diff, interval[0], meaning) == ("0.2331", "[", "a minus b")
    assert lines["p_value"][1] == "paired test, two-sided"
