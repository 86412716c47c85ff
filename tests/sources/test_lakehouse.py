"""Delta and Iceberg tables give their current rows, on disk and in an object store."""

import json
import os

import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake
from pyiceberg.catalog.sql import SqlCatalog

from evalsql import EvalSQLWarning, InputError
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


@pytest.mark.parametrize("feature", ["deletionVectors", "columnMapping", "fromTheFuture"])
def test_a_delta_feature_that_would_be_ignored_is_refused(tmp_path, feature):
    delta(tmp_path)
    protocol = {"minReaderVersion": 3, "minWriterVersion": 7}
    protocol |= {"readerFeatures": [feature], "writerFeatures": [feature]}
    (tmp_path / f"_delta_log/{2:020}.json").write_text(json.dumps({"protocol": protocol}))
    with pytest.raises(InputError, match=feature):
        row(tmp_path, "auc")


def test_iceberg(tmp_path):
    table = iceberg(str(tmp_path))
    with table.update_schema() as update:
        update.rename_column("score", "p")
    with pytest.warns(EvalSQLWarning, match="may be uncommitted"):
        assert n_and_auc(table.location(), score="p") == (4, 0.75)
    before_the_delete = table.metadata.metadata_log[1].metadata_file
    assert n_and_auc(before_the_delete) == (5, 0.5)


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
        bucket.pipe(f"lake/c/part-{region}.csv", part.to_csv().encode())
    bucket.pipe({"lake/c/_SUCCESS": b"", "lake/c/part-z.csv": b""})
    delta("s3://lake/d")
    table = iceberg("s3://lake/i", **{"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO"})

    for path in ("p", "p/*/*.parquet", "p/region=*", "c/", "c/*.csv", "d"):
        assert n_and_auc(f"s3://lake/{path}") == (4, 0.75), path
    assert n_and_auc(table.location()) == (4, 0.75)
    assert n_and_auc("s3://lake/p", where="region = 'b'") == (2, 0)
    assert n_and_auc("s3://lake/p/region=a/0.parquet") == (2, 1)
    for path in ("d/region=b", "d/*/*.parquet", "i"):
        with pytest.raises(InputError, match="deleted rows"):
            row(f"s3://lake/{path}", "auc")
    with pytest.raises(InputError, match="Check the URL"):
        row("s3://lake/absent.parquet", "auc")
