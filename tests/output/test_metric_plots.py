"""The plots of `metrics` and of `calibration --ci`."""

import pandas as pd
import pytest
from scipy.stats import binomtest, ttest_1samp

from evalsql import OptionError, Predictions
from tests.support import EXAMPLE

# At 0.2, tp is 3 and fp is 2. At 0.5, tp is 2 and fp is 1.
SIX = pd.DataFrame({"label": [1, 1, 0, 1, 0, 0], "score": [0.9, 0.8, 0.6, 0.4, 0.3, 0.1]})
BOTH = [0.2, 0.5]


def drawn(chart, *fields):
    """The plotted rows that have these fields, rounded."""
    return {
        tuple(round(row[f], 6) if isinstance(row[f], float) else row[f] for f in fields)
        for rows in chart.to_dict()["datasets"].values()
        for row in rows
        if set(fields) <= set(row)
    }


def test_four_rates_share_a_panel_unless_others_are_chosen():
    chart = Predictions(SIX).metrics(BOTH).plot()
    points = drawn(chart, "series", "x", "y")
    assert {name for name, _, _ in points} == {"precision", "recall", "fpr", "f1"}
    assert {("precision", 0.2, 0.6), ("recall", 0.5, 0.666667), ("f1", 0.2, 0.75)} <= points
    assert "concat" not in chart.to_dict()
    assert drawn(Predictions(SIX).metrics(BOTH, metric="tp").plot(), "x", "y") == {
        (0.2, 3),
        (0.5, 2),
    }


def test_groups_get_a_panel_per_metric():
    predictions = Predictions(EXAMPLE, label="churned", by="region")
    chart = predictions.metrics(BOTH, metric="recall,fp", ci=True).plot()
    titles = [each["layer"][1]["encoding"]["y"]["title"] for each in chart.to_dict()["concat"]]
    assert titles == ["recall", "fp"]
    assert drawn(chart, "series") == {("east",), ("north",), ("south",), ("west",)}


def test_intervals_are_bands():
    chart = Predictions(SIX).metrics(BOTH, metric="precision", ci=True).plot()
    low, high = binomtest(3, 5).proportion_ci(method="wilson")
    assert (0.2, round(low, 6), round(high, 6)) in drawn(chart, "x", "low", "high")
    assert drawn(chart, "x", "y") == {(0.2, 0.6), (0.5, 0.666667)}


@pytest.mark.parametrize(
    ("top", "expected"),
    [([2, 4], {(2, 1), (4, 0.75)}), (["50%", "100%"], {(50, 0.666667), (100, 0.5)})],
)
def test_top_is_drawn_as_typed(top, expected):
    assert drawn(Predictions(SIX).metrics(top=top, metric="precision").plot(), "x", "y") == expected


def test_a_decision_curve():
    chart = Predictions(SIX).metrics([*BOTH, 0.75], metric="net_benefit").plot()
    assert drawn(chart, "policy", "x", "y") == {
        *(("treat none", threshold, 0) for threshold in (0.2, 0.5, 0.75)),
        ("treat all", 0.2, 0.375),
        ("treat all", 0.5, 0),
        ("treat all", 0.75, -1),
    }
    assert (0.2, round((3 - 2 * 0.25) / 6, 6)) in drawn(chart, "x", "y")
    bottom, top = chart.to_dict()["layer"][0]["encoding"]["y"]["scale"]["domain"]
    assert -0.1 < bottom < 0 < 2.5 / 6 < top


def test_a_decision_curve_has_a_band_that_fits_its_axis():
    # Each true positive gains 1, and at 0.5 each false positive loses 1.
    gains = [1, 1, -1, 0, 0, 0]
    chart = Predictions(SIX).metrics(BOTH, metric="net_benefit", ci=True).plot()
    bands = {x: (low, high) for x, low, high in drawn(chart, "x", "low", "high")}
    expected = ttest_1samp(gains, 0).confidence_interval()
    # Student's t is approximated, to 0.3% at six cases.
    assert bands[0.5] == pytest.approx(expected, abs=0.005)
    _, top = chart.to_dict()["layer"][0]["encoding"]["y"]["scale"]["domain"]
    assert top >= max(high for _, high in bands.values())


def test_a_decision_curve_has_the_line_of_treating_all_unasked():
    chart = Predictions(SIX).metrics(BOTH, metric="net_benefit").run().plot()
    assert ("treat all", 0.2, 0.375) in drawn(chart, "policy", "x", "y")


def test_a_model_without_scores_is_named_as_left_out():
    predictions = Predictions(EXAMPLE, label="churned", score="score", prediction="rule")
    assert predictions.metrics(BOTH).plot().to_dict()["title"]["subtitle"][1].endswith(": rule")


def test_what_cannot_be_drawn_is_refused(cli, tmp_path):
    outcome = cli("metrics", EXAMPLE, "--label", "churned", "--plot", tmp_path / "p.png")
    assert outcome.is_refusal("--threshold 0.05:0.95:0.05")
    assert not (tmp_path / "p.png").exists()
    for top, reason in (([2], "two or more"), ([2, "50%"], "one axis")):
        with pytest.raises(OptionError, match=reason):
            Predictions(SIX).metrics(top=top).plot()


def test_calibration_shows_its_intervals():
    chart = Predictions(SIX).calibration(2, ci=True).plot()
    expected = {
        tuple(round(end, 6) for end in binomtest(hits, 3).proportion_ci(method="wilson"))
        for hits in (1, 2)
    }
    assert drawn(chart, "observed_rate_low", "observed_rate_high") == expected
