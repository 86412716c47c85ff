"""The names that --timezone takes."""

import re
import zoneinfo

from evalsql._errors import OptionError, shown, suggestion


def check_zone(name: str) -> None:
    # Engines disagree on other forms: PostgreSQL's CET has no summer time, and its +02 is UTC-2.
    if not re.fullmatch(r"UTC|Etc/GMT[+-][0-9]+|[A-Za-z]+(/[A-Za-z_-]+)+", name):
        raise OptionError(
            f"--timezone takes UTC or an IANA name such as Europe/Berlin, not {shown(name)}."
        )
    refuse_unknown_zone(name)


def refuse_unknown_zone(name: str) -> None:
    """Refuse a zone that Python does not know. Under dbt, this is left to the engine."""
    known = zoneinfo.available_timezones()
    if name not in known:
        hint = suggestion(name, sorted(known)) or " Give an IANA name such as Europe/Berlin."
        raise OptionError(f"Unknown time zone {shown(name)}.{hint}")
