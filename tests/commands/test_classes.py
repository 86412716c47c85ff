"""More than two classes, against scikit-learn, the two-class commands and hand calculations."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from evalsql import EvalSQLError, InputError, OptionError, Predictions
from tests import reference
from tests.dbt.jinja import CompileError, package
from tests.support import assert_same, close, name_of, row, rows, synthetic

SAID = {"multiclass": True, "prediction": "said"}
SCORED = {"class_score": "p_*"}
OF_A_CLASS = "tp,fp,fn,tn,precision,recall,f1,fnr,specificity,fpr,npv"
FROM_PREDICTIONS = [
    ("summary", {"ci": True}, SAID),
    ("summary", {"metric": "error_rate,excluded_rate,macro_f1"}, SAID),
    ("metrics", {"ci": True}, SAID),
    ("metrics", {"metric": OF_A_CLASS}, SAID | {"prediction": ["said", "other"]}),
    ("confusion", {}, SAID),
    ("compare", {}, SAID | {"prediction": ["said", "other"]}),
    ("check", {"require": ["macro_f1 > 0.4", "accuracy_low > 0.3"]}, SAID),
]
FROM_SCORES = [
    ("summary", {}, SCORED),
    ("summary", {}, SCORED | {"prediction": "said"}),
    ("summary", {"metric": "hand_till_auc,top2_accuracy,top3_accuracy"}, SCORED),
    ("metrics", {"metric": "f1,auc,average_precision"}, SCORED),
    ("confusion", {}, SCORED),
    ("auc", {"ci": True, "max_fpr": 0.4}, SCORED),
    ("roc", {"max_points": 6}, SCORED),
    ("pr", {}, SCORED),
    ("threshold", {"maximize": "f1"}, SCORED),
    ("calibration", {"bins": 3, "quantile": True, "ci": True}, SCORED),
    ("lift", {"bins": 4}, SCORED),
]
every_call = pytest.mark.parametrize(
    ("command", "arguments", "options"), FROM_PREDICTIONS + FROM_SCORES, ids=name_of
)


def many_classes(seed, size=90):
    """Class 0 is never predicted, 11 is only predicted, and segment b lacks the label 1."""
    random, count = np.random.default_rng(seed), 4 + seed % 3
    label = random.integers(0, count, size)
    segment = random.choice(["a", "b"], size)
    segment[label == 1] = "a"

    def guesses(skill):
        said = np.where(random.random(size) < skill, label, random.integers(0, count, size))
        return np.where(said == 0, 11, said)

    chances = [random.dirichlet(1 + 2 * (np.arange(count) == each)) for each in label]
    scores = random.multinomial(16, chances) / 16 if seed % 2 else np.array(chances)
    return pd.DataFrame(
        {"label": label, "said": guesses(0.6), "other": guesses(0.4), "segment": segment}
        | {"weight": random.uniform(0.1, 3, size), "cases": random.integers(0, 4, size)}
        | {"customer": random.integers(0, 20, size)}
        | {f"p_{at}": scores[:, at] for at in range(count)}
    )


def with_gaps(seed):
    """Missing values, weights of 0, a group of one class and a group that is all left out."""
    data = many_classes(seed).astype({"label": float, "said": float})
    data.loc[0:2, ["label", "segment"]] = [np.nan, "left out"]
    data.loc[3:5, ["label", "said", "segment"]] = [2, 2, None]
    for at, column in enumerate(["said", "p_1", "weight", "label"]):
        data.loc[10 + at, column] = np.nan
    data.loc[20:22, "weight"] = 0
    return data


def scores_of(data):
    return data.filter(regex="^p_").to_numpy()


def answers(labels, said, **more):
    return pd.DataFrame({"label": labels, "said": said, **more})


def column_of(name, *given, **options):
    return [each[name] for each in rows(*given, **options)]


def warnings_of(source, command="summary", **options):
    return getattr(Predictions(source, **options), command)().run().warnings


@pytest.mark.parametrize(
    ("seed", "design"),
    [
        (1, {}),
        (2, {"by": "segment"}),
        (3, {"by": "segment", "weight": "weight", "cluster": "customer"}),
    ],
    ids=name_of,
)
@every_call
def test_every_command_gives_the_reference_answer(command, arguments, options, seed, design):
    data, options = with_gaps(seed), options | design
    if not (arguments.get("ci") or command in ("compare", "check")):
        options.pop("cluster", None)
    records = data.astype(object).where(data.notna(), None).to_dict("records")
    expected = reference.expected_rows(records, command, arguments, options)
    got = rows(data, command, arguments, **options)
    assert set(got[0]) == set(expected[0])
    if command in ("summary", "metrics", "confusion"):
        assert list(got[0]) == list(expected[0])
    assert_same(got, expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_report_is_scikit_learns(seed, weighted):
    data = many_classes(seed)
    options = SAID | ({"weight": "weight"} if weighted else {})
    given = {"y_true": data.label, "y_pred": data.said}
    given["sample_weight"] = data.weight if weighted else None
    report = metrics.classification_report(**given, zero_division=np.nan, output_dict=True)
    names = {"precision": "precision", "recall": "recall", "f1": "f1-score"}

    def ours(line, prefix=""):
        return {prefix + a: None if np.isnan(line[b]) else line[b] for a, b in names.items()}

    classes = [name for name in report if name.isdigit()]
    expected = [{"class": c, "support": report[c]["support"]} | ours(report[c]) for c in classes]
    assert (expected[0]["precision"], expected[-1]["recall"]) == (None, None)
    assert_same(rows(data, "metrics", **options), expected)
    averages = ours(report["macro avg"], "macro_") | ours(report["weighted avg"], "weighted_")
    assert_same(rows(data, "summary", **options), [averages | {"accuracy": report["accuracy"]}])
    matrix = metrics.confusion_matrix(**given)
    cells = [
        {"actual": classes[a], "predicted": classes[b], "n": float(matrix[a, b])}
        for a, b in np.argwhere(matrix)
    ]
    assert_same(rows(data, "confusion", **options), cells)


@pytest.mark.parametrize("seed", range(6))
def test_class_scores_give_scikit_learns_metrics(seed):
    data = many_classes(seed)
    y, p = data.label, scores_of(data)
    weighed = {"sample_weight": data.weight if seed > 2 else None}
    # scikit-learn gives a tie to the last class, so it gets the classes in reverse.
    reverse = (p.shape[1] - 1 - y, p[:, ::-1])
    expected = {
        "accuracy": metrics.accuracy_score(y, p.argmax(1), **weighed),
        "macro_auc": metrics.roc_auc_score(y, p, multi_class="ovr", **weighed),
        "weighted_auc": metrics.roc_auc_score(
            y, p, multi_class="ovr", average="weighted", **weighed
        ),
        "macro_average_precision": metrics.average_precision_score(y, p, **weighed),
        "log_loss": metrics.log_loss(y, p, **weighed),
        "brier": metrics.brier_score_loss(y, p, **weighed),
        "top2_accuracy": metrics.top_k_accuracy_score(*reverse, k=2, **weighed),
        "top3_accuracy": metrics.top_k_accuracy_score(*reverse, k=3, **weighed),
    }
    if seed <= 2:
        expected["hand_till_auc"] = metrics.roc_auc_score(y, p, multi_class="ovo")
    options = SCORED | ({"weight": "weight"} if seed > 2 else {})
    assert_same(rows(data, "summary", {"metric": [*expected]}, **options), [expected])


@pytest.mark.parametrize("design", [{}, {"weight": "weight", "by": "segment"}], ids=name_of)
def test_two_classes_agree_with_the_two_class_commands(design):
    data = synthetic(2)
    data = data.assign(said=(data.score > 0.5) * 1, other=(data.rival > 0.5) * 1)
    data = data.assign(p_0=1 - data.score, p_1=data.score)

    def assert_agree(command, arguments, binary, multiclass):
        got = rows(data, command, arguments, **multiclass, **design)
        got = [each for each in got if each.get("class", "1") == "1"]
        expected = rows(data, command, arguments, **binary, **design)
        # Only two classes build balanced accuracy's interval from those of its two rates.
        shared = set(got[0]) - {"balanced_accuracy_low", "balanced_accuracy_high"}
        assert_same(got, [{k: v for k, v in each.items() if k in shared} for each in expected])

    for command in ("summary", "metrics"):
        # Under weights, only two classes have a thin cell for each kind of error to allow for.
        assert_agree(command, {"ci": not design}, {"prediction": "said"}, SAID)
    both = {"prediction": ["said", "other"]}
    assert_agree("compare", {}, both, SAID | both)
    assert_agree("summary", {"metric": "log_loss"}, {}, SCORED)
    for command, arguments, _ in FROM_SCORES[5:]:
        assert_agree(command, arguments, {}, SCORED)


@every_call
def test_a_count_equals_repeated_rows(command, arguments, options):
    data = with_gaps(5)
    data.loc[0:5, "cases"] = 2
    # A class that only a row of count 0 holds is no class.
    data.loc[30, ["said", "cases"]] = [12, 0]
    repeated = data.loc[data.index.repeat(data.cases)]
    assert_same(
        rows(data, command, arguments, count="cases", by="segment", **options),
        rows(repeated, command, arguments, by="segment", **options),
    )


DECLINING = answers(
    list("aabbcc"), ["a", "a", "b", "b", "c", "a"], shy=["a", "Pass", "b", "No idea", "c", "Pass"]
)


@pytest.mark.parametrize("classes", [None, list("abc")])
def test_a_model_does_not_gain_by_declining(classes):
    options = {"multiclass": True, "prediction": ["said", "shy"], "classes": classes}
    bold, shy = rows(DECLINING, "summary", **options)
    assert (bold["accuracy"], shy["accuracy"], shy["n"]) == (close(5 / 6), 0.5, 6)
    assert shy["macro_f1"] == close(2 / 3 if classes else 2 / 5)
    assert shy["mcc"] == close(metrics.matthews_corrcoef(DECLINING.label, DECLINING.shy))
    assert shy["kappa"] == close(metrics.cohen_kappa_score(DECLINING.label, DECLINING.shy))
    compared = row(DECLINING, "compare", **options)
    assert (compared["n"], compared["only_a"], compared["only_b"]) == (6, 2, 0)


def test_a_prediction_outside_the_classes_has_a_column_and_no_row():
    options = {"multiclass": True, "prediction": "shy", "classes": list("cba")}
    assert_same(
        rows(DECLINING, "metrics", **options), [{"class": c, "fn": 1, "tn": 4} for c in "cba"]
    )
    assert column_of("predicted", DECLINING, "confusion", **options) == [
        *("c", "Pass", "b", "No idea", "a", "Pass")
    ]


def in_every_form(data, command="summary", **options):
    """The rows of printed SQL and of dbt, which have no data to look at."""
    connection = duckdb.connect()
    connection.register("t", data)
    printed = getattr(Predictions("t", **options), command)().sql("duckdb")
    for sql in (printed, getattr(package("duckdb"), command)("t", **options)):
        found = connection.sql(sql)
        yield [dict(zip(found.columns, each, strict=True)) for each in found.fetchall()]


def assert_everywhere(data, command, expected, **options):
    for got in (rows(data, command, **options), *in_every_form(data, command, **options)):
        assert_same(got, expected)


@pytest.mark.parametrize("classes", [None, "labels", "1,2,3"])
def test_a_missing_prediction_is_wrong_and_no_class(classes):
    data = answers([1, 2, 3, 1, 2, 3], ["1", "2", "3", None, "NA", "None"], other=[1, 2, 3] * 2)
    options = SAID | {"classes": classes}
    # Each class has a precision of 1 and a recall of 1/2.
    overall = {"n": 6, "n_excluded": 0, "accuracy": 0.5, "macro_f1": close(2 / 3)}
    assert_everywhere(data, "summary", [overall], **options)
    assert_everywhere(data, "metrics", [{"class": c, "fn": 1, "tn": 4} for c in "123"], **options)
    cells = [{"actual": c, "predicted": said, "n": 1} for c in "123" for said in (c, None)]
    assert_everywhere(data, "confusion", cells, **options)
    pair = options | {"prediction": ["said", "other"]}
    assert_everywhere(data, "compare", [{"n": 6, "only_a": 0, "only_b": 3}], **pair)
    (warning,) = warnings_of(data, **options)
    assert "3 of 6 rows" in warning


def test_none_is_a_class_among_words():
    data = answers(["None", "mild", "severe"], ["none", "mild", "None"])
    expected = [{"class": "None", "tp": 1, "fp": 1}, {"class": "mild"}, {"class": "severe"}]
    assert_everywhere(data, "metrics", expected, **SAID)


def test_missing_predictions_in_the_matrix_the_slices_and_the_report(cli, saved, tmp_path):
    path = saved("label,said,shop\n" + "a,a,1\nb,b,1\na,,2\nb,b,2\n" * 20)
    assert "NULL" in cli("confusion", path, *FLAGS).out
    worst = rows(path, "slices", {"across": "shop"}, **SAID)[0]
    assert (worst["shop"], worst["n"], worst["value"]) == (2, 40, 0.5)
    cli("report", path, *FLAGS, "-o", tmp_path / "report.html")
    assert "most often left unanswered (20 cases)" in (tmp_path / "report.html").read_text()


def test_zeros_in_front_make_another_class(saved):
    text = "label,said\n010,010\n10,010\n10,10.0\n0,0\n"
    expected = [
        {"class": "0", "tp": 1, "fp": 0},
        {"class": "010", "tp": 1, "fp": 1},
        {"class": "10", "tp": 1, "fn": 1},
    ]
    assert_same(rows(saved(text), "metrics", **SAID), expected)
    data = pd.read_csv(saved(text), dtype=str)
    assert_everywhere(data, "metrics", expected, **SAID)
    assert_everywhere(data, "metrics", expected, classes="0,010,10", **SAID)
    one = {"prediction": "said", "positive": "010", "one_vs_rest": True}
    assert_everywhere(data, "metrics", [{"tp": 1, "fp": 1, "fn": 0, "tn": 2}], **one)


CHATTY = ["a", "b", *(f"maybe {at}" for at in range(5))]


@pytest.mark.parametrize(
    ("labels", "said", "classes", "message"),
    [
        (["010", "020"], ["10", "020"], None, "holds '10', but the labels have '010'"),
        (["10", "20"], ["010", "20"], "labels", "holds '010', but the labels have '10'"),
        (["010", "020"], ["10", "020"], "010,020", "holds '10', but the labels have '010'"),
        (list("abababa"), CHATTY, None, "5 such values beside 2 classes"),
        (["a", "b", "a|b"], list("aba"), None, "tags"),
        (["a", "b", "c", "a; B; c"], list("abca"), "labels", "tags"),
        (list("aba"), ["a", "b", "b,a"], None, "tags"),
        (["['a', 'b']", "['a']"], ["['a']", "['a']"], None, "tags"),
        ([["a", "b"], ["a"]], [["a"], ["a"]], None, "tags"),
    ],
    ids=name_of,
)
def test_names_that_would_give_a_wrong_number(labels, said, classes, message):
    data, options = answers(labels, said), SAID | {"classes": classes}
    with pytest.raises(InputError, match=message):
        rows(data, "summary", **options)
    for got in in_every_form(data, **options):
        assert_same(got, [{"n": 0, "n_excluded": len(data), "accuracy": None, "macro_f1": None}])


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (["Paris, TX", "Paris", "Rome"], None),
        (["[0, 10]", "(10, 20]", "(20, 30]"], None),
        (["a", "b", "a,b"], ["a", "b", "a,b"]),
    ],
    ids=name_of,
)
def test_a_comma_alone_makes_no_tags(labels, classes):
    data = answers(labels, labels[:2] + labels[:1])
    expected = [{"n": 3, "accuracy": close(2 / 3)}]
    assert_everywhere(data, "summary", expected, classes=classes, **SAID)


def test_a_few_stray_predictions_are_classes_with_a_warning():
    data = answers(list("ababab"), CHATTY[:6])
    expected = metrics.f1_score(data.label, data.said, average="macro")
    assert_everywhere(data, "summary", [{"macro_f1": expected}], **SAID)
    assert any("classes='labels'" in each for each in warnings_of(data, **SAID))
    many = answers(list("abababa"), CHATTY)
    assert row(many, "summary", {"metric": "accuracy"}, **SAID)["accuracy"] == close(2 / 7)


def test_the_classes_of_the_labels_are_those_of_every_group():
    data = answers(list("ababababc"), [*CHATTY, "c", "a,b"], shop=[1] * 8 + [2])
    expected = [
        {"macro_f1": metrics.f1_score(rest.label, rest.said, labels=held, average="macro")}
        for (_, rest), held in zip(data.groupby("shop"), (list("abc"), ["c"]), strict=True)
    ]
    assert_everywhere(data, "summary", expected, classes="labels", by="shop", **SAID)


def test_an_average_warns_of_the_classes_that_it_leaves_out():
    (warning,) = warnings_of(answers(["ant", "bee", "cow"], ["ant", "bee", "bee"]), **SAID)
    assert "precision" in warning
    assert warnings_of(answers(list("abcc"), list("abca")), **SAID) == []


@pytest.mark.parametrize(
    ("labels", "said", "classes", "expected"),
    [
        ([10, 2, 1], [10.0, 2.0, 1.0], None, ["1", "2", "10"]),
        (["10", "2.0", "-1"], ["10.0", " 2", "-1"], None, ["-1", "2", "10"]),
        ([0, 1, 12], ["LABEL_0", "LABEL_1", "LABEL_12"], None, ["0", "1", "12"]),
        (["b", "10", "é", "9", "a"], ["b", "10", "é", "9", "a"], None, ["9", "10", "a", "b", "é"]),
        (["ant", "Bee", "cow"], ["ANT", " bee ", "Cow"], None, ["Bee", "ant", "cow"]),
        (
            ["ant", "Bee", "cow"],
            ["ANT", "bee", "cow"],
            ["COW", "Ant", "bee"],
            ["COW", "Ant", "bee"],
        ),
        (["a", "A", "b"], ["a", "A", "b"], ["a", "A", "b"], ["a", "A", "b"]),
        ([1.0, 2.0, 3.0], [1, 2, 3], [3, 1, 2, 4], ["3", "1", "2"]),
        ([2**53, 2**53 + 1, 1], [2**53, 2**53 + 1, 1], None, ["1", str(2**53), str(2**53 + 1)]),
    ],
)
def test_the_names_and_the_order_of_classes(labels, said, classes, expected):
    got = rows(answers(labels, said), "metrics", classes=classes, **SAID)
    assert_same(got, [{"class": name, "support": 1, "tp": 1, "fp": 0} for name in expected])


def test_labels_that_differ_in_case_are_merged_with_a_warning():
    data = answers(["cat", "Cat", "dog", "owl"], ["cat", "cat", "dog", "owl"])
    assert sorted(column_of("tp", data, "metrics", **SAID)) == [1, 1, 2]
    (warning,) = warnings_of(data, **SAID)
    assert "case" in warning


def test_a_class_has_one_name_in_every_group():
    data = answers(["Cat", "dog", "dog"], ["Cat", "cat", "dog"], shop=[1, 2, 2])
    assert column_of("class", data, "metrics", by="shop", **SAID) == ["Cat", "Cat", "dog"]


def test_ties_go_to_the_first_class():
    data = pd.DataFrame({"label": list("abbccc")}).assign(p_a=1, p_b=1, p_c=1)
    wanted = {"metric": "accuracy,top2_accuracy"}
    for classes, first, first_two in ((None, 1 / 6, 3 / 6), (list("cba"), 3 / 6, 5 / 6)):
        got = rows(data, "summary", wanted, classes=classes, **SCORED)
        assert_same(got, [{"accuracy": first, "top2_accuracy": first_two}])


@pytest.mark.parametrize(
    ("last", "is_defined"),
    [
        ([0.2, 0.3, 0.505], True),
        ([0.2, 0.3, 0.52], False),
        ([0.2, 0.3, 0.48], False),
        ([-0.1, 0.5, 0.6], False),
    ],
)
def test_losses_need_probabilities_that_add_up_to_one(last, is_defined):
    got = row(None, "summary", label=[0, 1, 2], score=[[1, 0, 0], [0, 1, 0], last])
    assert got["log_loss"] == (close(-np.log(0.505) / 3) if is_defined else None)
    assert got["brier"] == (close((0.2**2 + 0.3**2 + 0.495**2) / 3) if is_defined else None)
    assert got["macro_auc"] == 1


def as_csv(data, saved, between):
    lines = [
        f'{y},"[{between.join(map(str, p))}]"'
        for y, p in zip(data.label, scores_of(data), strict=True)
    ]
    return {"source": saved("\n".join(["label,score", *lines]))}


FORMS = {
    "lists": lambda data, _: {"label": data.label.tolist(), "score": scores_of(data).tolist()},
    "array": lambda data, _: {"label": data.label.to_numpy(), "score": scores_of(data)},
    "frame": lambda data, _: {"label": data.label, "score": pd.DataFrame(scores_of(data))},
    "column of lists": lambda data, _: {"source": data.assign(score=scores_of(data).tolist())},
    "text with commas": lambda data, saved: as_csv(data, saved, ", "),
    "text with spaces": lambda data, saved: as_csv(data, saved, " "),
    "pattern": lambda data, saved: {"source": saved(data.to_csv(index=False)), **SCORED},
    "LABEL_n": lambda data, _: {
        "label": "LABEL_" + data.label.astype(str),
        "score": scores_of(data),
    },
    "named list": lambda data, _: {
        "label": np.array(list("zyxwv"))[data.label],
        "score": scores_of(data),
        "classes": list("zyxwv"),
    },
    "bare star": lambda data, _: {
        "source": data.rename(columns=lambda name: name.removeprefix("p_")),
        "class_score": "*",
        "classes": [0, 1, 2, 3, 4],
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_class_scores_in_every_form(form, saved):
    data = many_classes(1)
    expected = {
        "n": len(data),
        "accuracy": metrics.accuracy_score(data.label, scores_of(data).argmax(1)),
        "macro_auc": metrics.roc_auc_score(data.label, scores_of(data), multi_class="ovr"),
    }
    got = Predictions(**FORMS[form](data, saved)).summary().run().to_dicts()
    assert_same(got, [expected])


def test_a_thousand_classes():
    random = np.random.default_rng(0)
    label = np.arange(3000) % 1000
    said = np.where(random.random(3000) < 0.7, label, random.integers(0, 1000, 3000))
    data = answers(label, said)
    expected = {
        "macro_f1": metrics.f1_score(label, said, average="macro"),
        "mcc": metrics.matthews_corrcoef(label, said),
    }
    assert_same(rows(data, "summary", **SAID), [expected])
    assert column_of("class", data, "metrics", **SAID) == [str(at) for at in range(1000)]
    assert len(rows(data, "confusion", **SAID)) == len(data.drop_duplicates())


@pytest.mark.parametrize(
    "count", [100, pytest.param(1000, marks=[pytest.mark.heavy, pytest.mark.exhaustive])]
)
def test_a_long_list_of_class_scores(count):
    label = np.arange(count)
    scores = np.random.default_rng(0).random((count, count)) + 0.3 * np.eye(count)
    # With one positive, a class's AUC is the share of the other rows that score lower.
    area = (scores < scores.diagonal()).sum(axis=0).mean() / (count - 1)
    got = rows(None, "summary", {"metric": "accuracy,macro_auc"}, label=label, score=scores)
    assert_same(got, [{"accuracy": (scores.argmax(1) == label).mean(), "macro_auc": area}])


@pytest.mark.parametrize("decimal", [".", ","])
def test_a_csv_of_many_class_scores(tmp_path, decimal):
    """So many columns are surveyed stacked, and evaluated as a list."""
    label, random = np.arange(200) % 40, np.random.default_rng(0)
    # Whole hundredths, so that many tie.
    scores = random.multinomial(95, [1 / 40] * 40, 200) / 100 + 0.05 * np.eye(40)[label]
    scores = scores.round(2)
    data = pd.DataFrame(scores).add_prefix("p_").assign(label=label, part="kept")
    data = pd.concat([data, data[:1].assign(p_39=np.nan), data[:1].assign(p_7="?", part="other")])
    data = data.map(lambda cell: str(cell).replace(".", decimal))
    data.to_csv(path := tmp_path / "wide.csv", index=False, sep=";")
    ranked = np.argsort(-scores, axis=1, kind="stable")
    expected = {
        "accuracy": (ranked[:, 0] == label).mean(),
        "top3_accuracy": (ranked[:, :3] == label[:, None]).any(axis=1).mean(),
        "macro_auc": metrics.roc_auc_score(label, scores, multi_class="ovr"),
        "log_loss": metrics.log_loss(label, scores),
        "brier": metrics.brier_score_loss(label, scores),
    }
    asked = {"metric": list(expected)}
    assert_same(rows(path, "summary", asked, where="part = 'kept'", **SCORED), [expected])
    with pytest.raises(InputError, match=r"'p_7' holds '\?'"):
        rows(path, "summary", asked, **SCORED)


def test_many_class_scores_in_printed_sql_and_dbt():
    label, random = np.arange(120) % 40, np.random.default_rng(0)
    scores = random.dirichlet(np.ones(40), 120)
    data = pd.DataFrame(scores).add_prefix("p_").assign(label=label)
    expected = {
        "accuracy": (scores.argmax(1) == label).mean(),
        "macro_auc": metrics.roc_auc_score(label, scores, multi_class="ovr"),
        "brier": metrics.brier_score_loss(label, scores),
    }
    assert_everywhere(data, "summary", [expected], classes=list(map(str, range(40))), **SCORED)


SMALL = (
    "label,said,score,p_a,p_b,p_c\na,a,0.9,0.8,0.1,0.1\nb,c,0.4,0.1,0.4,0.5\nc,c,0.7,0.1,0.2,0.7\n"
)
FLAGS = ("--multiclass", "--prediction", "said")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["summary", *FLAGS, "--threshold", "0.5"], ["--threshold"]),
        (["metrics", "--class-score", "p_*", "--threshold", "0.5"], ["--threshold"]),
        (["metrics", "--class-score", "p_*", "--top", "2"], ["--top"]),
        (["summary", *FLAGS, "--positive", "a"], ["--positive"]),
        (["summary", *FLAGS, "--negative", "a"], ["--negative"]),
        (["summary", *FLAGS, "--one-vs-rest"], ["--one-vs-rest"]),
        (["auc", "--class-score", "p_*", "--lower-is-positive"], ["--lower-is-positive"]),
        (["summary", *FLAGS, "--confidence", "score"], ["--confidence"]),
        (["summary", *FLAGS, "--classes", "a,b"], ["'c'", "--classes"]),
        (["summary", "--class-score", "p_*", "--classes", "a,b,c,d"], ["p_d"]),
        (["summary", "--class-score", "p_*", "--classes", "labels"], ["--prediction"]),
        (["summary", "--class-score", "*"], ["--classes"]),
        (["summary", "--class-score", "q_*"], ["q_*"]),
        (["summary", "--class-score", "p_a"], ["*"]),
        (["summary", "--multiclass", "--prediction", "score"], ["'score'"]),
        (["summary", *FLAGS, "--metric", "macro_auc"], ["macro_auc"]),
        (["summary", *FLAGS, "--metric", "top2_accuracy"], ["top2_accuracy"]),
        (["metrics", *FLAGS, "--metric", "auc"], ["auc"]),
        (["compare", *FLAGS], ["--prediction"]),
        (["summary", "--prediction", "said"], ["--multiclass"]),
        (["auc", "--positive", "a"], ["--multiclass"]),
        *(
            ([command, *FLAGS], ["--class-score"])
            for command in ("auc", "roc", "pr", "calibration", "lift")
        ),
        (["threshold", *FLAGS, "--maximize", "f1"], ["--class-score"]),
    ],
    ids=" ".join,
)
def test_refusals(cli, saved, arguments, words):
    command, *flags = arguments
    assert cli(command, saved(SMALL), *flags).is_refusal(*words)


def test_unlabelled_rows_have_no_class_to_take(cli, saved):
    joined = ("--labels", saved(SMALL, "truth.csv"), "--on", "score", "--unlabelled", "negative")
    assert cli("summary", saved(SMALL), *FLAGS, *joined).is_refusal("--unlabelled")


def test_a_label_without_a_class_score_is_refused():
    with pytest.raises(InputError, match="3"):
        rows(None, "summary", label=[0, 1, 3], score=np.eye(3))
    with pytest.raises(InputError, match="'d'"):
        rows(pd.DataFrame({"label": ["a", "d"], "p_a": 1, "p_b": 0, "p_c": 0}), "summary", **SCORED)


def test_a_list_must_have_a_score_for_each_class():
    with pytest.raises(EvalSQLError, match="`classes`"):
        rows(None, "summary", label=list("abc"), score=np.eye(3), classes=list("abcd"))


@pytest.mark.parametrize(("label", "said"), [("range", "range % 3"), ("range % 3", "range")])
def test_a_column_of_ids_is_refused(label, said):
    query = f"SELECT {label} AS label, {said} AS said FROM range({{}})"
    got = row(None, "summary", {"metric": "accuracy"}, query=query.format(10_000), **SAID)
    assert got["n"] == 10_000
    with pytest.raises(InputError, match="10,000"):
        rows(None, "summary", query=query.format(10_001), **SAID)


def test_without_a_connection_class_scores_need_the_classes():
    with pytest.raises(OptionError, match="classes"):
        Predictions("t", **SCORED).summary().sql("postgres")
    with pytest.raises(CompileError, match="`classes`"):
        package("duckdb").summary("t", **SCORED)


@pytest.mark.parametrize(
    ("bad", "options"),
    [
        ("'d', 'a', 1", {"classes": list("abc")}),
        ("'c', 'a', -1", {"weight": "w"}),
        ("'c', 'a', 1.5", {"count": "w"}),
    ],
    ids=name_of,
)
def test_what_a_run_refuses_blanks_its_group_in_printed_sql_and_dbt(bad, options):
    values = f"(1, 'a', 'a', 1), (1, 'b', 'c', 1), (2, 'a', 'a', 1), (2, {bad})"
    table, options = (
        f"(VALUES {values}) AS t (shop, label, said, w)",
        SAID | options | {"by": "shop"},
    )
    query = Predictions(query=f"FROM {table}", **options).summary()
    with pytest.raises(InputError):
        query.run()
    for sql in (query.sql("duckdb"), package("duckdb").summary(table, **options)):
        found = duckdb.sql(sql).select("n, n_excluded, accuracy").fetchall()
        assert found == [(2, 0, 0.5), (0, 2, None)]


def test_one_fraction_spelled_two_ways_is_not_counted_as_a_mistake(saved):
    stars = {"multiclass": True, "prediction": "said"}
    query = "SELECT x::DECIMAL(4, 2) AS label, x::DOUBLE AS said FROM unnest([1, 2.5, 3]) AS t (x)"
    with pytest.raises(InputError, match=r"holds '2\.5', but the labels have '2\.50'"):
        rows(None, "summary", query=query, **stars)
    codes = saved("label,said\n1.10,1.10\n1.10,1.1\nA,A\n")
    with pytest.raises(InputError, match=r"holds '1\.1', but the labels have '1\.10'"):
        rows(codes, "summary", **stars)
    (got,) = rows(codes, "summary", classes=["1.1", "1.10", "A"], **stars)
    assert got["accuracy"] == pytest.approx(2 / 3)
