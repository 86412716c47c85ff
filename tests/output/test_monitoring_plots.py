"""The plots of gaps, drift, and metrics over time."""

from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy.stats import binomtest

from evalsql import OptionError, Predictions
from evalsql._output.charts import style
from tests.output.test_metric_plots import drawn

# The AUC is 3/4, recall is 1/2 and precision is 1/2.
FOUR = pd.DataFrame({"label": [1, 0, 1, 0], "score": [0.9, 0.6, 0.4, 0.1]})


def on(*days):
    return pd.concat(FOUR.assign(day=pd.Timestamp(day)) for day in days)


def runs(chart, field):
    """The periods of each unbroken line or band."""
    found = {}
    for run, period, _ in sorted(drawn(chart, "run", "period", field)):
        found.setdefault(run, []).append(period[5:])
    return list(found.values())


def hovers(chart):
    return [each.text for each in ElementTree.fromstring(style.svg(chart)).findall(".//{*}title")]


def test_a_missing_or_undefined_period_breaks_the_line_and_the_band():
    data = on("2026-01-05", "2026-01-12", "2026-01-26", "2026-02-09", "2026-02-16")
    data = pd.concat([data, on("2026-02-02").query("label == 1")])
    chart = Predictions(data, time="day", every="week").auc(ci=True).plot()
    expected = [["01-05", "01-12"], ["01-26"], ["02-09", "02-16"]]
    assert runs(chart, "y") == runs(chart, "low") == expected
    assert drawn(chart, "y") == {(0.75,)}
    paths = ElementTree.fromstring(style.svg(chart)).findall(".//{*}path")
    assert sum(each.get("stroke-width") == "2" for each in paths) == 3


@pytest.mark.parametrize(
    ("every", "days"),
    [
        ("day", ["2024-02-28", "2024-02-29", "2024-03-02"]),
        ("month", ["2026-01-31", "2026-02-01", "2026-04-01"]),
        ("quarter", ["2025-07-01", "2025-10-01", "2026-04-01"]),
        ("year", ["2024-01-01", "2025-01-01", "2027-01-01"]),
    ],
)
def test_neighbours_are_joined_at_every_length_of_period(every, days):
    chart = Predictions(on(*days), time="day", every=every).auc().plot()
    assert list(map(len, runs(chart, "y"))) == [2, 1]


def test_an_isolated_point_stays_large_among_many():
    data = on(*pd.date_range("2026-01-01", periods=70), "2026-06-01")
    chart = Predictions(data, time="day", every="day").auc().plot()
    assert {period for period, size in drawn(chart, "period", "size") if size > 10} == {
        "2026-06-01"
    }


def test_named_metrics_get_a_panel_each_and_a_verdict_gets_none():
    predictions = Predictions(on("2026-01-05", "2026-01-12"), time="day", every="week")
    chart = predictions.summary(metric="recall,auc", ci=True).require("auc > 0.5").plot()
    panels = chart.to_dict()["concat"]
    assert [each["layer"][-1]["encoding"]["y"]["title"] for each in panels] == ["recall", "auc"]
    low, high = binomtest(1, 2).proportion_ci(method="wilson")
    assert (round(low, 6), round(high, 6)) in drawn(chart, "low", "high")


def test_without_time_there_is_no_plot(cli, saved, tmp_path):
    path = saved(FOUR.to_csv(index=False))
    assert cli("summary", path, "--plot", tmp_path / "p.png").is_refusal("--time")
    with pytest.raises(OptionError, match="time"):
        Predictions(FOUR).auc().plot()


def test_hovering_shows_values_and_users_text_stays_text():
    name = '"/><script>&\\1'
    data = on("2026-01-05").assign(g=name)
    chart = Predictions(data, by="g", time="day", every="week", total=True).auc().plot()
    assert hovers(chart) == [f"{each}, 2026-01-05: auc 0.7500, n 4" for each in (name, "all")]


def test_the_total_is_drawn_however_many_groups_there_are():
    data = pd.concat(on("2026-01-05").assign(g=group) for group in range(20))
    chart = Predictions(data, by="g", time="day", every="week", total=True).auc().plot()
    assert drawn(chart, "series") == {(name,) for name in [*"0123456", "all"]}
    assert chart.to_dict()["title"]["subtitle"] == ["by g: 8 of 21"]


def test_gaps_across_groups_are_dots():
    data = pd.concat(
        [FOUR.assign(g="base"), FOUR.assign(g="up", score=0.9), FOUR.assign(g="none", label=0)]
    )
    chart = Predictions(data).gaps("g = 'base'", across="g", metric="recall,fpr").plot()
    assert [each["title"]["text"] for each in chart.to_dict()["concat"]] == ["recall", "fpr"]
    assert drawn(chart, "series", "y") == {("up", 0.5), ("none", 0)}
    assert drawn(chart, "series", "zero") == {("none", 0)}
    assert style.svg(chart).count(">no value<") == 1


def test_drift_has_two_panels_for_each_score():
    data = pd.concat([on("2026-01-05").assign(age=30), on("2026-01-12").assign(age=60)])
    predictions = Predictions(data, score=["score", "age"], time="day", every="week")
    chart = predictions.drift("day < '2026-01-12'").plot()
    titles = [each["title"]["text"] for each in chart.to_dict()["concat"]]
    assert titles == ["score", "score", "age", "age"]
    assert hovers(chart)[1::2] == ["2026-01-12: ks 0.0000, n 4", "2026-01-12: ks 1.0000, n 4"]


def test_estimate_draws_observed_beside_the_band_and_marks_weeks_short_of_labels():
    data = on("2026-01-05", "2026-01-12", "2026-01-19", "2026-01-26").astype({"label": "Int64"})
    data["label"] = [1, 0, 1, 0] + [1, 0, 0, 0] + [None, 0, None, 0] + [None] * 4
    predictions = Predictions(data, time="day", every="week")
    chart = predictions.estimate("day < '2026-01-12'", metric="accuracy", bins=1).plot()
    assert runs(chart, "low") == [["01-12", "01-19", "01-26"]]
    assert drawn(chart, "period", "y", "is_whole") == {
        ("2026-01-12", 0.75, True),
        ("2026-01-19", 0.5, False),
    }
    assert drawn(chart, "level") == {(0.5,)}
    assert "2026-01-12: observed 0.7500, n_labelled 4, n 4" in hovers(chart)


def test_estimate_across_groups_says_which_has_no_value():
    data = pd.concat([FOUR.assign(g=g, old=old) for g, old in ("ay", "an", "bn")])
    chart = Predictions(data, by="g").estimate("old = 'y'", metric="recall").plot()
    assert drawn(chart, "series", "level") == {("a", 0.5)}
    assert style.svg(chart).count(">no value<") == 1
