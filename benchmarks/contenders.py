"""The work that the benchmark times. Each function reads its file and returns its answers.

Run as a script, it times one of them in a process of its own, so that peak memory is its own too.
"""

import json
import resource
import sys
import tempfile
import time
import warnings
from pathlib import Path

THRESHOLDS = [step / 21 for step in range(20, 0, -1)]
OF_CLASSES = ["accuracy", "macro_f1", "macro_auc", "macro_average_precision", "log_loss"]


def evalsql(path, task, score="score", by=None, **options):
    from evalsql import Predictions

    if task == "auc with --labels":
        options = {"labels": f"{path}.labels.parquet", "on": "id", "unlabelled": "negative"}
        task, path = "auc", f"{path}.scores.parquet"

    scores = [score, f"{score}_rival"] if task == "compare" else score
    if not {"prediction", "class_score"} & set(options):
        options["score"] = scores
    predictions = Predictions(path, by=by, **options)
    if task in ("roc.parquet", "roc.csv", "report.html"):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, task)
            (predictions.report() if task == "report.html" else predictions.roc()).write(output)
            return [output.stat().st_size]
    query, columns = {
        "auc": (predictions.auc, ["auc"]),
        "bins": (lambda: predictions.auc(bins=65536), ["auc", "auc_error"]),
        "ci": (lambda: predictions.auc(ci=True), ["auc", "auc_se"]),
        "top": (lambda: predictions.metrics(top="1%"), ["precision", "recall"]),
        "slope": (lambda: predictions.summary(metric="calibration_slope"), ["calibration_slope"]),
        "compare": (predictions.compare, ["auc_a"]),
        "summary": (predictions.summary, ["auc", "average_precision", "log_loss", "brier", "tp"]),
        "metrics": (lambda: predictions.metrics(THRESHOLDS[10]), ["tp"]),
        "20 thresholds": (lambda: predictions.metrics(THRESHOLDS), ["tp"]),
        "macro_f1": (lambda: predictions.summary(metric=task), [task]),
        "macro_auc": (lambda: predictions.summary(metric=task), [task]),
        "class summary": (predictions.summary, OF_CLASSES),
    }[task]
    return [row[column] for row in query().run().to_dicts() for column in columns]


def scikit_learn(path, task, score="score", by=None, weight=None):
    import pandas as pd
    from sklearn import metrics

    data = pd.read_parquet(path, columns=[name for name in ("label", score, by, weight) if name])
    groups = [group for _, group in data.groupby(by)] if by else [data]
    answers = [
        metrics.roc_auc_score(
            rows.label, rows[score], sample_weight=rows[weight] if weight else None
        )
        for rows in groups
    ]
    if task == "summary":
        answers += [
            metrics.average_precision_score(data.label, data[score]),
            metrics.log_loss(data.label, data[score]),
            metrics.brier_score_loss(data.label, data[score]),
            int(metrics.confusion_matrix(data.label, data[score] >= 0.5)[1, 1]),
        ]
    return answers


def scikit_learn_classes(path, task, **_):
    import pandas as pd
    from sklearn import metrics

    data = pd.read_parquet(path)
    label = data.pop("label").to_numpy()
    if task == "macro_f1":
        report = metrics.classification_report(label, data.predicted, output_dict=True)
        return [report["macro avg"]["f1-score"]]
    scores = data.to_numpy()
    auc = metrics.roc_auc_score(label, scores, multi_class="ovr")
    if task == "macro_auc":
        return [auc]
    predicted = scores.argmax(axis=1)
    return [
        metrics.accuracy_score(label, predicted),
        metrics.f1_score(label, predicted, average="macro"),
        auc,
        metrics.average_precision_score(label, scores),
        metrics.log_loss(label, scores),
    ]


def polars_ds(path, task, score="score", by=None):
    import polars as pl
    import polars_ds as pds

    auc = pds.query_roc_auc(pl.col("label").cast(pl.UInt32), score).alias("auc")
    rows = pl.scan_parquet(path)
    result = rows.group_by(by).agg(auc).sort(by) if by else rows.select(auc)
    return result.collect()["auc"].to_list()


def rapidstats(path, task, score="score", by=None, weight=None):
    import polars as pl
    from rapidstats.metrics import roc_auc

    data = pl.read_parquet(path, columns=[name for name in ("label", score, by, weight) if name])
    groups = sorted(data.partition_by(by), key=lambda rows: rows[by][0]) if by else [data]
    return [
        roc_auc(rows["label"], rows[score], rows[weight] if weight else None) for rows in groups
    ]


def statsmodels(path, task):
    import numpy as np
    import pandas as pd
    import statsmodels.api as sm

    data = pd.read_parquet(path, columns=["label", "score"])
    score = data.score.to_numpy()
    design = sm.add_constant(np.log(score / (1 - score)))
    return [sm.GLM(data.label.to_numpy(), design, sm.families.Binomial()).fit().params[1]]


def numpy(path, task, cluster=None):
    """The definitions, written out for distinct scores, where no library has them."""
    import numpy as np
    import pandas as pd

    data = pd.read_parquet(path, columns=[name for name in ("label", "score", cluster) if name])
    is_positive, score = data.label.to_numpy() == 1, data.score.to_numpy()
    if task == "top":
        cut = len(data) / 100
        flagged = np.clip(cut - np.arange(len(data)), 0, 1)
        hits = flagged @ is_positive[np.argsort(-score)]
        return [hits / cut, hits / is_positive.sum()]
    positives, negatives = score[is_positive], score[~is_positive]
    beats = np.searchsorted(np.sort(negatives), positives) / len(negatives)
    beaten = 1 - np.searchsorted(np.sort(positives), negatives) / len(positives)
    auc, ids = beats.mean(), data[cluster].to_numpy()
    sides = [(ids[is_positive], beats), (ids[~is_positive], beaten)]
    a, b = (np.bincount(of, each - auc, ids.max() + 1) / len(each) for of, each in sides)
    ones, zeros, both = (len(np.unique(of)) for of in (ids[is_positive], ids[~is_positive], ids))
    variance = (
        ones / (ones - 1) * a @ a + zeros / (zeros - 1) * b @ b + 2 * both / (both - 1) * a @ b
    )
    return [auc, variance**0.5]


IMPORTS = {
    "evalsql": ["evalsql"],
    "scikit_learn": ["pandas", "pyarrow.parquet", "sklearn.metrics"],
    "scikit_learn_classes": ["pandas", "pyarrow.parquet", "sklearn.metrics"],
    "polars_ds": ["polars", "polars_ds"],
    "rapidstats": ["polars", "rapidstats.metrics"],
    "statsmodels": ["pandas", "pyarrow.parquet", "statsmodels.api"],
    "numpy": [],
}


def main():
    contender, repeats, arguments = sys.argv[1], int(sys.argv[2]), json.loads(sys.argv[3])
    warnings.simplefilter("ignore")
    drawing = ["altair", "vl_convert"] * (arguments["task"] == "report.html")
    for module in IMPORTS[contender] + drawing:
        __import__(module)
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        answers = globals()[contender](**arguments)
        times.append(time.perf_counter() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(json.dumps({"seconds": min(times), "gigabytes": gigabytes, "answers": answers}))


if __name__ == "__main__":
    main()
