"""Slow, direct calculations that share nothing with our SQL."""

from tests.reference.commands import OF_GROUP, OF_ROWS, PERIOD_STARTS, expected_rows
from tests.reference.monitoring import OF_SCOPE
from tests.reference.probabilities import logistic_fit
from tests.reference.textbook import auc_interval, best_threshold, paired_test, summary

__all__ = [
    "OF_GROUP",
    "OF_ROWS",
    "OF_SCOPE",
    "PERIOD_STARTS",
    "auc_interval",
    "best_threshold",
    "expected_rows",
    "logistic_fit",
    "paired_test",
    "summary",
]
