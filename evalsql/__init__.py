"""Evaluate a classifier in SQL, where its predictions are kept."""

from evalsql._api.predictions import Predictions
from evalsql._api.query import Query
from evalsql._api.report import Report
from evalsql._api.result import CheckResult, Result
from evalsql._errors import EngineError, EvalSQLError, EvalSQLWarning, InputError, OptionError

__version__ = "0.1.0"

__all__ = [
    "CheckResult",
    "EngineError",
    "EvalSQLError",
    "EvalSQLWarning",
    "InputError",
    "OptionError",
    "Predictions",
    "Query",
    "Report",
    "Result",
]
