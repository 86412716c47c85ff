"""The names that --timezone takes."""

import re
import zoneinfo

from evalsql._errors import OptionError, shown, suggestion


def check_zone(name: str) -> None:
    # Engines disagree on the rest: to PostgreSQL, CET has no summer and +02 is west of Greenwich.
    if not re.fullmatch(r"UTC|Etc/GMT[+-][0-9]+|[A-Za-z]+(/[A-Za-z_-]+)+", name):
        raise OptionError(
            f"--timezone takes UTC or an IANA name such as Europe/Berlin, not {shown(name)}."
        )
    refuse_unknown_zone(name)


def refuse_unknown_zone(name: str) -> None:
    """dbt leaves this to the engine."""
    known = zoneinfo.available_timezones()
    if name not in known:
        hint = suggestion(name, sorted(known)) or " Give an IANA name such as Europe/Berlin."
        raise OptionError(f"Unknown time zone {shown(name)}.{hint}")
