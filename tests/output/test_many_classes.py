"""More than two classes at a terminal, and in plots."""

import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.metrics import classification_report, roc_curve

from evalsql import OptionError, Predictions
from tests.output.test_metric_plots import drawn
from tests.support import EXAMPLE

pytestmark = pytest.mark.filterwarnings("ignore::evalsql.EvalSQLWarning")

TICKETS = EXAMPLE.with_name("tickets.csv")
COUNTED = ("--multiclass", "--prediction", "guess", "--count", "c")
PETS = "label,guess,c\ncat,cat,5\ncat,dog,2\ndog,dog,4\ndog,?,1\nfox,cat,3\n"


def words(text):
    lines = (line.replace("│", " ").split() for line in text.splitlines() if "──" not in line)
    return [" ".join(line) for line in lines if line]


def ring(names):
    """Each class is right 9 times, and taken for the next as often as its place, from 1."""
    rows = [(name, name, 9) for name in names]
    rows += [(name, names[place % len(names)], place) for place, name in enumerate(names, 1)]
    return pd.DataFrame(rows, columns=["label", "guess", "c"])


def counted(frame, **options):
    return Predictions(frame, prediction="guess", count="c", multiclass=True, **options)


def shown(query):
    text = repr(query.run())
    assert max(map(len, text.splitlines())) <= 80
    return words(text)


def test_a_matrix_has_totals_and_a_column_for_a_prediction_that_is_no_label(cli, saved):
    assert words(cli("confusion", saved(PETS), *COUNTED).out) == [
        "predicted",
        "actual cat dog fox ? total",
        "cat 5 2 0 0 7",
        "dog 0 4 0 1 5",
        "fox 3 0 0 0 3",
        "total 8 6 0 1 15",
    ]


def test_a_matrix_follows_the_listed_classes(cli, saved):
    lines = words(cli("confusion", saved(PETS), *COUNTED, "--classes", "fox,dog,owl,cat").out)
    assert lines[1:3] == ["actual fox dog cat ? total", "fox 0 0 3 0 3"]


def test_long_names_are_shortened_or_numbered_to_fit():
    lines = shown(counted(ring([f"{letter}_long_name" for letter in "abcdefghij"])).confusion())
    assert lines[1].startswith("actual a_l… b_l… ")
    assert lines[3] == "b_long_name 0 9 2 0 0 0 0 0 0 0 11"
    lines = shown(counted(ring([f"long_name_{letter}" for letter in "abcdefghij"])).confusion())
    assert lines[1].startswith("actual #1 #2 ")
    assert lines[3] == "#2 long_name_b 0 9 2 0 0 0 0 0 0 0 11"


@pytest.mark.parametrize("classes", [30, 1000])
def test_a_matrix_that_does_not_fit_gives_way_to_its_largest_confusions(classes):
    lines = shown(counted(ring(range(classes))).confusion())
    assert lines[1] == f"The 20 largest of {classes:,} confusions:"
    assert lines[3] == f"{classes - 1} 0 {classes} {classes / (classes + 9):.4f}"
    assert [int(line.split()[2]) for line in lines[3:-1]] == list(range(classes, classes - 20, -1))


def test_a_file_holds_a_wide_matrix_or_every_confusion(tmp_path):
    for classes, lines in ((30, 33), (150, 154)):
        counted(ring(range(classes))).confusion().write(tmp_path / "all.txt")
        assert len(words((tmp_path / "all.txt").read_text())) == lines


def test_a_perfect_model_has_no_confusions_to_list():
    right = ring(range(200)).query("label == guess")
    assert shown(counted(right).confusion())[1] == "No class is taken for another."


@pytest.mark.parametrize("command", ["confusion", "metrics"])
def test_each_of_the_first_groups_has_a_block(command):
    frame = pd.concat(ring("abc").assign(site=site) for site in range(8))
    lines = shown(getattr(counted(frame, by="site"), command)())
    assert [line for line in lines if "site" in line] == [f"site: {site}" for site in range(6)]
    assert lines[-1].startswith("Showing 6 of 8 groups.")


@pytest.mark.parametrize("command", ["confusion", "metrics"])
def test_a_class_cannot_move_the_cursor(command):
    text = repr(getattr(counted(ring(["a\x1b[2j", "b", "c"])), command)().run())
    assert "\x1b" not in text
    assert "a\\x1b[2j" in text


def test_metrics_show_what_the_classification_report_shows():
    frame = pd.read_csv(TICKETS)
    report = classification_report(frame.topic, frame.plain, output_dict=True)
    lines = shown(Predictions(frame, label="topic", prediction="plain", multiclass=True).metrics())
    assert lines[-1] == f"accuracy {report.pop('accuracy'):.4f}"
    for line, (name, row) in zip(lines[1:-1], report.items(), strict=True):
        assert line.startswith(f"{name} {row['support']:.0f} ")
        assert line.endswith(f"{row['precision']:.4f} {row['recall']:.4f} {row['f1-score']:.4f}")


def test_the_averages_cover_the_classes_that_are_not_shown():
    lines = shown(counted(ring(range(1000))).metrics())
    assert lines[36] == "… 960 more"
    recall = sum(9 / (9 + place) for place in range(1, 1001)) / 1000
    assert lines[42].split()[:3] + lines[42].split()[4:5] == [
        "macro",
        "avg",
        "509500",
        f"{recall:.4f}",
    ]
    assert lines[-1].startswith("Showing 40 of 1,000 rows.")


def test_intervals_stand_beside_their_metrics(saved):
    low, high = binomtest(5, 7).proportion_ci(method="wilson")
    cat = shown(counted(saved(PETS)).metrics(ci=True))[2]
    assert cat.endswith(f"0.7143 [{low:.4f}, {high:.4f}] 0.6667")


def test_only_chosen_metrics_are_averaged(cli, saved):
    lines = words(cli("metrics", saved(PETS), *COUNTED, "--metric", "fp").out)
    assert not any("avg" in line for line in lines)
    assert lines[-1] == "accuracy 0.6000"


def test_a_heat_map_has_each_cell_with_its_share_of_the_row(saved):
    chart = counted(saved(PETS)).confusion().plot()
    assert drawn(chart, "actual", "predicted", "count", "share") == {
        ("cat", "cat", "5", 0.714286),
        ("cat", "dog", "2", 0.285714),
        ("dog", "dog", "4", 0.8),
        ("dog", "?", "1", 0.2),
        ("fox", "cat", "3", 1),
    }


def test_a_large_heat_map_keeps_the_most_confused_classes_and_says_so():
    chart = counted(ring(range(1000))).confusion().plot()
    assert drawn(chart, "actual") == {(str(name),) for name in (0, *range(961, 1000))}
    assert "There are 1,000 actual classes." in chart.to_dict()["title"]["subtitle"]


def test_each_class_has_its_curve():
    frame = pd.read_csv(TICKETS).head(100)
    points = drawn(
        Predictions(frame, label="topic", class_score="p_*").roc().plot(), "series", "fpr", "recall"
    )
    assert points == {
        (name, round(x, 6), round(y, 6))
        for name in set(frame.topic)
        for x, y in zip(
            *roc_curve(frame.topic == name, frame[f"p_{name}"], drop_intermediate=False)[:2],
            strict=True,
        )
    }


@pytest.mark.parametrize("command", ["roc", "pr"])
def test_many_classes_get_a_panel_each_up_to_a_limit(command):
    scores = [[float(row == column) for column in range(32)] for row in range(32)]
    chart = getattr(Predictions(label=list(range(32)), score=scores), command)().plot().to_dict()
    assert [panel["title"]["text"] for panel in chart["concat"]] == list(map(str, range(30)))
    assert chart["title"]["subtitle"] == ["Each class against the rest: the first 30 of 32"]


def test_thinning_keeps_the_rise_of_a_rare_class():
    frame = pd.DataFrame({"label": [1, 0] * 5 + [0] * 9990, "score": range(10000, 0, -1)})
    points = drawn(Predictions(frame).pr().plot(), "recall", "precision")
    assert {(hits / 5, round(hits / (2 * hits - 1), 6)) for hits in range(1, 6)} <= points
    assert len(points) < 600


def test_two_listed_classes_still_share_a_panel():
    frame = pd.DataFrame(
        {"label": [0, 1, 0, 1], "score": [[0.7, 0.3], [0.2, 0.8]] * 2, "site": list("aabb")}
    )
    assert "concat" not in Predictions(frame, classes=["0", "1"], by="site").roc().plot().to_dict()


def test_the_metrics_of_classes_have_no_plot():
    with pytest.raises(OptionError, match="no plot"):
        counted(ring("abc")).metrics().plot()
