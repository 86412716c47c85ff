"""What DB-API leaves out, as each driver offers it."""

import socket
import struct
from collections.abc import Callable, Mapping
from contextlib import closing
from decimal import Decimal
from typing import Any

_POSTGRES_CANCEL_REQUEST = 80877102


def modules_of(thing: object) -> list[str]:
    return [kind.__module__.partition(".")[0] for kind in type(thing).__mro__]


def in_transaction(connection: Any) -> bool | None:
    """Whether a transaction is open. None if the driver does not say; we then never roll back."""
    if hasattr(getattr(connection, "info", None), "transaction_status"):  # psycopg 2 and 3
        return bool(connection.info.transaction_status != 0)
    modules = modules_of(connection)
    if "pymysql" in modules or "mariadb" in modules:
        # A ping brings the status up to date. PyMySQL's would also reconnect.
        connection.ping(*[False] * ("pymysql" in modules))
        return bool(connection.server_status & 1)
    if "adbc_driver_manager" in modules:
        status = adbc_postgres_status(connection)
        return None if status is None else status != "idle"
    # sqlite3 and MySQL Connector, or pg8000.
    state = getattr(connection, "in_transaction", getattr(connection, "_in_transaction", None))
    return state if isinstance(state, bool) else None


def adbc_postgres_status(connection: Any) -> str | None:
    """The transaction status of ADBC's PostgreSQL driver, or None for its other drivers.

    This also identifies the driver, since asking for the vendor would begin a transaction.
    """
    try:
        return str(connection.adbc_connection.get_option("adbc.postgresql.transaction_status"))
    except connection.Error:
        return None


def autocommits(connection: Any) -> bool:
    if "adbc_driver_manager" in modules_of(connection):
        return bool(connection.adbc_connection.get_option("adbc.connection.autocommit") == "true")
    return getattr(connection, "autocommit", False) is True


def escaped(cursor: Any, sql: str) -> str:
    """The SQL with each % doubled for BigQuery's driver, which halves %% with no parameters."""
    is_bigquery = type(cursor).__module__.startswith("google.cloud.bigquery")
    return sql.replace("%", "%%") if is_bigquery else sql


def fetched(cursor: Any) -> list[tuple[Any, ...]]:
    rows = [tuple(row.values() if isinstance(row, Mapping) else row) for row in cursor.fetchall()]
    # ADBC gives PostgreSQL's NUMERIC as text.
    numeric = [getattr(column[1], "type_name", None) == "numeric" for column in _typed(cursor)]
    if not any(numeric):
        return rows
    return [
        tuple(
            Decimal(v) if v and is_numeric else v
            for v, is_numeric in zip(row, numeric, strict=True)
        )
        for row in rows
    ]


def _typed(cursor: Any) -> Any:
    return cursor.description if "adbc_driver_manager" in modules_of(cursor) else ()


def canceller(
    connection: Any, cursor: Any, connect_again: Callable[[], Any] | None
) -> Callable[[], object] | None:
    """A function that cancels the cursor's statement from another thread, or None."""
    modules = modules_of(connection)
    if "pg8000" in modules:
        return lambda: _request_cancel(connection._usock, connection._backend_key_data)
    if "pymysql" in modules:
        return _killer(connection.thread_id(), connect_again or (lambda: _twin_of(connection)))
    if connect_again and "MySQLdb" in modules:
        return _killer(connection.thread_id(), connect_again)
    if connect_again and {"mariadb", "mysql"} & {*modules}:
        return _killer(connection.connection_id, connect_again)
    methods = (
        getattr(connection, "interrupt", None),  # sqlite3
        getattr(connection, "cancel_safe", None),  # psycopg 3.2
        getattr(connection, "cancel", None),  # psycopg2
        getattr(cursor, "adbc_cancel", None),
        getattr(cursor, "cancel", None),  # Trino, Athena, Databricks, ODBC
    )
    return next(filter(callable, methods), None)


def _killer(session: int, connect_again: Callable[[], Any]) -> Callable[[], None]:
    def kill() -> None:
        with closing(connect_again()) as other, closing(other.cursor()) as cursor:
            cursor.execute(f"KILL QUERY {session:d}")

    return kill


def _twin_of(pymysql: Any) -> Any:
    address = {name: getattr(pymysql, name) for name in ("host", "port", "unix_socket")}
    # Where TLS was only preferred, passing its context would require it.
    tls = pymysql.ctx if getattr(pymysql, "_ssl_required", pymysql.ssl) else None
    return type(pymysql)(user=pymysql.user, password=pymysql.password, ssl=tls, **address)


def _request_cancel(server: socket.socket, key: bytes) -> None:
    """PostgreSQL's CancelRequest message, for which pg8000 has no method."""
    with socket.socket(server.family) as other:
        other.settimeout(10)
        other.connect(server.getpeername())
        other.sendall(struct.pack("!ii", 8 + len(key), _POSTGRES_CANCEL_REQUEST) + key)
        other.recv(1)  # The server hangs up once it has acted.
