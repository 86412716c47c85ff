import csv
import io
import json
import os
import resource
import subprocess
import sys

import pandas as pd
import pytest

from evalsql import OptionError, Predictions
from tests.support import EXAMPLE, TEXTBOOK

KEYS = ["=1+1", "+x", "@x", "-1", "[red]x", "a|b", "\x1b[31mx", "<b>x</b>", "a\nb"]
CHURN = (EXAMPLE, "--label", "churned")


@pytest.fixture
def odd_keys(tmp_path):
    pd.DataFrame({"=key": KEYS, "label": 1, "score": 0.5}).to_parquet(tmp_path / "keys.parquet")
    return "metrics", tmp_path / "keys.parquet", "--by", "=key"


def test_csv_disarms_formulas_and_escapes(cli, odd_keys):
    header, *lines = csv.reader(io.StringIO(cli(*odd_keys, "--format", "csv").out))
    assert header[0] == "'=key"
    assert {line[0] for line in lines} == {
        "'=1+1",
        "'+x",
        "'@x",
        "-1",
        "[red]x",
        "a|b",
        "\\x1b[31mx",
        "<b>x</b>",
        "a\nb",
    }


def test_json_and_parquet_keep_keys_exact(cli, odd_keys, tmp_path):
    assert sorted(row["=key"] for row in cli(*odd_keys, "--format", "json").rows) == sorted(KEYS)
    cli(*odd_keys, "-o", tmp_path / "out.parquet")
    assert sorted(pd.read_parquet(tmp_path / "out.parquet")["=key"]) == sorted(KEYS)


def test_the_terminal_markdown_and_notebooks_show_keys_as_text(cli, odd_keys):
    table, markdown = (cli(*odd_keys, "--format", name).out for name in ("table", "markdown"))
    assert "\x1b" not in table + markdown
    assert all(text in table for text in ("[red]x", "\\x1b[31mx", "a\\nb"))
    assert all(text in markdown for text in ("a\\|b", "\\[red\\]x", "\\<b\\>", "| n_excluded |"))
    assert len(markdown.splitlines()) == len(KEYS) + 2
    assert "<b>" not in Predictions(odd_keys[1], by="=key").metrics().run()._repr_html_()


@pytest.mark.parametrize("format", ["table", "csv", "json", "markdown"])
@pytest.mark.parametrize("score", ["0.30000000000000004", "1.2345678901234567e-12", "inf"])
def test_a_printed_threshold_gives_the_same_counts(cli, saved, format, score):
    path = saved(f"label,score\n1,{score}\n0,{min(float(score), 9) * (1 - 1e-15)!r}\n")
    text = cli("threshold", path, "--maximize", "f1", "--format", format).out
    printed = {
        "table": lambda: text.split()[1],
        "csv": lambda: text.splitlines()[1].split(",")[0],
        "json": lambda: json.loads(text)[0]["threshold"],
        "markdown": lambda: text.splitlines()[2].split("|")[1],
    }[format]()
    (again,) = cli("metrics", path, "--threshold", printed, "--format", "json").rows
    assert (again["tp"], again["fp"]) == (1, 0)


def test_the_matrix_is_labelled(cli, saved):
    text = cli("confusion", saved(TEXTBOOK.to_csv()), "--threshold", 0.55).out
    lines = [
        [cell.strip() for cell in line.split("│")] for line in text.splitlines() if "│" in line
    ]
    assert lines == [
        ["", "predicted positive", "predicted negative"],
        ["actual positive", "4 true positives", "2 false negatives"],
        ["", "", "(Type II error)"],
        ["actual negative", "1 false positives", "3 true negatives"],
        ["", "(Type I error)", ""],
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["summary", "--ci"],
        ["summary", "--ci", "--by", "region", "--time", "day", "--every", "week"],
        ["metrics", "--threshold", "0.123456789012345", "--threshold", "0.5", "--ci"],
        ["compare", "--score", "score", "--score", "old_score", "--by", "region"],
        ["confusion", "--by", "day"],
        ["check", "--require", "average_precision >= 0.5", "--by", "region"],
        ["roc"],
        ["lift"],
    ],
    ids=" ".join,
)
def test_tables_fit_80_columns(cli, arguments):
    assert 20 < max(map(len, cli(*arguments, *CHURN).out.splitlines())) <= 80


def test_a_long_result_is_cut_and_says_so(cli):
    lines = cli("roc", *CHURN).out.splitlines()
    total = pd.read_csv(EXAMPLE).score.nunique() + 1
    assert lines[-1] == f"Showing 40 of {total:,} rows. For all, add --format csv."
    assert lines[-3].split()[-2:] == ["1.0000", "1.0000"]


def test_no_number_is_cut_short(cli, saved):
    path = saved(f"g,label,score,c\n{'long name ' * 12},1,0.9,123456789012345\nb,0,0.1,1\n")
    lines = cli("summary", path, "--by", "g", "--count", "c").out.splitlines()
    assert "123456789012345" in lines[3].split()
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("name", ["r.csv", "r.json", "r.parquet"])
def test_a_file_holds_every_row(tmp_path, name):
    query = Predictions(EXAMPLE, label="churned").roc()
    read = getattr(pd, f"read_{name[2:]}")
    for writer in (query, query.run()):
        writer.write(tmp_path / name)
        pd.testing.assert_frame_equal(read(tmp_path / name), query.run().to_pandas())
        assert os.listdir(tmp_path) == [name]


def test_the_source_is_never_overwritten(cli, saved, tmp_path):
    path = saved(TEXTBOOK.to_csv())
    (tmp_path / "link.csv").symlink_to(path)
    reading = ["--query", f"SELECT * FROM read_csv('{path}')"], ["--query", f"FROM '{path}'"]
    for source in ([path], [tmp_path / "*.csv"], *reading):
        for target in (path, tmp_path / "link.csv"):
            assert cli("auc", *source, "-o", target).is_refusal("is the source")
    with pytest.raises(OptionError):
        Predictions(path).auc().run().write(path)
    assert path.read_text() == TEXTBOOK.to_csv()


@pytest.mark.parametrize("name", ["roc.csv", "roc.json"])
def test_a_full_disk_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "evalsql", "roc", *CHURN, "-o", tmp_path / name],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr[:24]) == (2, "Error: The disk is full.")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "old"}


@pytest.mark.parametrize("key", ["", " a", "a ", "=a", "+1", "e\u0301", "a\x01"])
def test_counts_refuse_a_csv_that_would_alter_a_key(tmp_path, key):
    frame = pd.DataFrame({"key": ["a", key], "label": [1, 0], "score": 0.5})
    query = Predictions(frame, by="key").counts()
    for each in (query, query.run()):
        with pytest.raises(OptionError, match=r"would not read back.*\.parquet"):
            each.write(tmp_path / "counts.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["counts.csv", "counts.json"])
def test_other_keys_of_counts_read_back(tmp_path, name):
    keys = ["007", "7", "NA", "null", "-1", 'a,"b"', "a\nb", None]
    frame = pd.DataFrame({"key": keys, "label": 1, "score": 0.5})
    Predictions(frame, by="key").counts().write(tmp_path / name)
    back = Predictions(tmp_path / name, by="key", count="count").counts().run()
    assert set(back["key"]) == set(keys)
