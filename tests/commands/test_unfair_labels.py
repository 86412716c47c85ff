"""The warning about labels that follow the score."""

import numpy as np
import pandas as pd
import pytest

from evalsql import Predictions
from tests.engines.servers import ENGINES, on

SIZE = 2_000


def labelled_where(is_labelled, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"score": random.random(SIZE), "week": np.arange(SIZE) % 20})
    label = (random.random(SIZE) < table.score).astype("Int64")
    return table.assign(label=label.where(is_labelled(table, random.random(SIZE))))


def is_warned(source, **options):
    warnings = Predictions(source, **options).summary().run().warnings
    return any("strata" in each and "estimate" in each for each in warnings)


@pytest.mark.parametrize(
    "is_labelled",
    [
        pytest.param(lambda t, chance: (t.score > 0.5) | (chance < 0.05), id="alerts"),
        pytest.param(lambda t, chance: (t.score - 0.5).abs() < 0.2, id="the unsure"),
    ],
)
def test_labels_that_follow_the_score_get_a_warning(is_labelled):
    assert is_warned(labelled_where(is_labelled))


@pytest.mark.parametrize("seed", range(5))
def test_a_fair_sample_gets_none(seed):
    assert not is_warned(labelled_where(lambda _, chance: chance < 0.3, seed))


def test_one_late_week_is_found_where_it_is_a_group():
    table = labelled_where(lambda t, _: (t.week < 19) | (t.score > 0.6))
    assert is_warned(table, by="week")
    assert not is_warned(table)


def test_no_label_that_means_negative_gets_none():
    table = labelled_where(lambda t, _: t.score > 0.5)
    assert not is_warned(table, unlabelled="negative")


@pytest.mark.parametrize("engine", [on(each) for each in ENGINES])
def test_every_engine_warns(request, engine):
    server = request.getfixturevalue(f"{engine}_server")
    columns = {"known": "CASE WHEN rating > 2 THEN label END"}
    options = {"label": "known", "column": columns, "count": "many", "by": "order"}
    assert is_warned(server.table, score=["score", "tiny"], **options, **server.access)
