"""Delta and Iceberg tables give their current rows, on disk and in an object store."""

import json
import os
import struct
import zlib
from datetime import UTC, date, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog

from evalsql import InputError
from tests.support import row

# By hand: 3 of 4 pairs once the last row is deleted.
CASES = pa.table(
    {"label": [1, 0, 1, 0, 0], "score": [0.9, 0.1, 0.3, 0.4, 0.95], "region": list("aabbb")}
)


def n_and_auc(source, **options):
    result = row(source, "auc", **options)
    return result["n"], result["auc"]


def delta(location):
    write_deltalake(location, CASES, partition_by="region")
    DeltaTable(location).delete("score > 0.92")


def iceberg(warehouse, **properties):
    catalog = SqlCatalog("c", uri="sqlite:///:memory:", warehouse=warehouse, **properties)
    catalog.create_namespace("ml")
    table = catalog.create_table("ml.t", CASES.schema)
    table.append(CASES)
    table.delete("score > 0.92")
    return table


def test_delta(tmp_path):
    delta(tmp_path)
    assert n_and_auc(tmp_path) == (4, 0.75)
    assert n_and_auc(tmp_path, where="region = 'b'") == (2, 0)
    with pytest.raises(InputError, match="one of: 'label', 'score', 'region'"):
        row(tmp_path, "auc", score="p")


def logged(folder, rows, features, add=None, mapped=False):
    """A table of one file, with a log written by hand after the Delta protocol."""
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {}}
        for name, kind in (("label", "long"), ("score", "double"), ("region", "string"))
    ]
    for at, field in enumerate(fields if mapped else [], 1):
        field["metadata"]["delta.columnMapping.id"] = at
        field["metadata"]["delta.columnMapping.physicalName"] = f"col-{at}"
    (folder / "_delta_log").mkdir(parents=True)
    file = folder / "0.parquet"
    pq.write_table(rows.rename_columns(["col-1", "col-2", "col-3"]) if mapped else rows, file)
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
    protocol |= {"readerFeatures": features, "writerFeatures": features}
    table = {"id": "t", "format": {"provider": "parquet", "options": {}}, "partitionColumns": []}
    table["schemaString"] = json.dumps({"type": "struct", "fields": fields})
    table["configuration"] = {"delta.columnMapping.mode": "name"} if mapped else {}
    added = {"path": file.name, "size": file.stat().st_size, "partitionValues": {}}
    added |= {"modificationTime": 0, "dataChange": True, "stats": f'{{"numRecords": {len(rows)}}}'}
    actions = [{"protocol": protocol}, {"metaData": table}, {"add": added | (add or {})}]
    (folder / f"_delta_log/{0:020}.json").write_text("\n".join(map(json.dumps, actions)))
    return folder


def test_a_deletion_vector_is_honoured(tmp_path):
    # The format's magic number, then a 64-bit roaring bitmap that holds only row 4.
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 4)
    file = tmp_path / "vector.bin"
    file.write_bytes(struct.pack(">BI34sI", 1, len(bitmap), bitmap, zlib.crc32(bitmap)))
    vector = {"storageType": "p", "pathOrInlineDv": file.as_uri(), "offset": 1}
    vector |= {"sizeInBytes": len(bitmap), "cardinality": 1}
    table = logged(tmp_path / "t", CASES, ["deletionVectors"], {"deletionVector": vector})
    assert n_and_auc(table) == (4, 0.75)


def test_mapped_columns(tmp_path):
    assert n_and_auc(logged(tmp_path, CASES[:4], ["columnMapping"], mapped=True)) == (4, 0.75)


def test_a_file_outside_the_table(tmp_path):
    elsewhere = tmp_path / "elsewhere.parquet"
    table = logged(tmp_path / "t", CASES[:4], [], {"path": elsewhere.as_uri()})
    (table / "0.parquet").rename(elsewhere)
    assert n_and_auc(table) == (4, 0.75)


def test_a_delta_feature_that_would_be_ignored_is_refused(tmp_path):
    with pytest.raises(InputError, match="fromTheFuture"):
        row(logged(tmp_path, CASES, ["fromTheFuture"]), "auc")


def test_delta_rows_are_not_paired_by_position(cli, tmp_path):
    delta(tmp_path)
    assert cli("auc", tmp_path, "--labels", tmp_path, "--row-by-row").is_refusal("--on")


@pytest.mark.parametrize("kind", ["delta", "iceberg"])
@pytest.mark.parametrize(
    ("values", "where"),
    [
        (["a", "it's"], "PART = 'it''s' AND score > 0"),
        (["a", "b"], "(part IN ('b', 'c'))"),
        ([1, 2], "1 < part"),
        ([date(2026, 3, 1), date(2026, 3, 2)], "part BETWEEN DATE '2026-03-02' AND '2026-04-01'"),
        ([datetime(2026, 3, day) for day in (1, 2)], "part >= '2026-03-02'"),
        ([datetime(2026, 3, day, tzinfo=UTC) for day in (1, 2)], "part = '2026-03-02 00:00'"),
    ],
)
def test_a_filter_skips_other_partitions(tmp_path, kind, values, where):
    rows = CASES.append_column("part", pa.array([values[1]] * 4 + [values[0]]))
    if kind == "delta":
        write_deltalake(source := tmp_path, rows, partition_by="part")
    else:
        catalog = SqlCatalog("c", uri="sqlite:///:memory:", warehouse=str(tmp_path))
        catalog.create_namespace("ml")
        table = catalog.create_table("ml.t", rows.schema)
        with table.update_spec() as update:
            update.add_identity("part")
        table.append(rows)
        source = table.metadata_location
    assert n_and_auc(source, where=f"{where} OR score > 0.92") == (5, 0.5)
    (other,) = [f for f in tmp_path.rglob("*.parquet") if pq.read_metadata(f).num_rows == 1]
    other.unlink()
    assert n_and_auc(source, where=where) == (4, 0.75)


def test_iceberg(tmp_path):
    table = iceberg(str(tmp_path))
    with table.update_schema() as update:
        update.rename_column("score", "p")
    newest = Path(table.metadata_location)
    with pytest.raises(InputError, match=f"The newest is .*{newest.name}"):
        row(table.location(), "auc", score="p")
    assert n_and_auc(newest, score="p") == (4, 0.75)
    before_the_delete = table.metadata.metadata_log[1].metadata_file
    assert n_and_auc(before_the_delete) == (5, 0.5)
    newest.with_name("version-hint.text").write_text("1\n")
    assert n_and_auc(table.location()) == (5, 0.5)


def test_rival_iceberg_commits_are_refused(tmp_path):
    folder = iceberg(str(tmp_path)).location()
    (tmp_path / folder / "metadata/00002-rival.metadata.json").write_text("{}")
    with pytest.raises(InputError, match="Cannot tell the current snapshot"):
        row(folder, "auc")


@pytest.mark.parametrize("url", ["s3://me:hun/ter2@b/s.csv", "az://b/s.csv?sig=hun/ter2"])
def test_a_secret_in_a_url_is_not_printed(cli, url):
    outcome = cli("auc", url)
    assert outcome.is_refusal("environment")
    assert "ter2" not in outcome.err


@pytest.fixture
def bucket(monkeypatch):
    import s3fs
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in {
        "ENDPOINT_URL": f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        "ACCESS_KEY_ID": "dummy",
        "SECRET_ACCESS_KEY": "dummy",
        "REGION": "us-east-1",
        "ALLOW_HTTP": "true",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": os.devnull,
        "SHARED_CREDENTIALS_FILE": os.devnull,
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    store = s3fs.S3FileSystem()
    store.mkdir("lake")
    yield store
    s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


@pytest.mark.heavy
def test_an_object_store(bucket):
    frame = CASES.to_pandas()[:4]
    for region, part in frame.groupby("region"):
        content = part.drop(columns="region").to_parquet()
        bucket.pipe(f"lake/p/region={region}/0.parquet", content)
        bucket.pipe(f"lake/p/_temporary/{region}.parquet", content)
        bucket.pipe(f"lake/h/region={region}/0.csv", part[["label", "score"]].to_csv().encode())
        bucket.pipe(f"lake/c/part-{region}.csv", part.to_csv().encode())
    bucket.pipe({"lake/c/_SUCCESS": b"", "lake/c/part-z.csv": b""})
    delta("s3://lake/d")
    table = iceberg("s3://lake/i", **{"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"})

    for path in ("p", "p/*/*.parquet", "p/region=*", "c/", "c/*.csv", "d"):
        assert n_and_auc(f"s3://lake/{path}") == (4, 0.75), path
    bucket.pipe(f"{table.location()}/metadata/version-hint.text", b"2")
    assert n_and_auc(table.location()) == (4, 0.75)
    assert n_and_auc("s3://lake/h", where="region = 'b'") == (2, 0)
    assert n_and_auc("s3://lake/p", where="region = 'b'") == (2, 0)
    assert n_and_auc("s3://lake/p/region=a/0.parquet") == (2, 1)
    for path in ("d/region=b", "d/*/*.parquet", "i"):
        with pytest.raises(InputError, match="deleted rows"):
            row(f"s3://lake/{path}", "auc")
    with pytest.raises(InputError, match="Check the URL"):
        row("s3://lake/absent.parquet", "auc")
