"""Altair charts. Only drawing imports this package, so no other command waits for Altair."""

from evalsql._errors import missing_extra

try:
    import altair  # noqa: F401
    import vl_convert  # noqa: F401
except ImportError:
    raise missing_extra("Drawing", "plot", "altair vl-convert-python") from None
