"""The package under dbt 2, whose Jinja is another program. It parses with no database."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.dbt import forms
from tests.dbt.jinja import package
from tests.dbt.test_arguments import BAD, GOOD
from tests.engines.cases import CASES
from tests.support import ROOT
from tools.jinja_text import literal

pytestmark = [pytest.mark.heavy, pytest.mark.xdist_group("dbt2")]
DBT2 = os.environ.get("EVALSQL_DBT2", ROOT / ".venv/dbt2/bin/dbt")
"""It cannot share an environment with dbt 1. .ci/run installs it."""
# dbt 2 limits how deeply macros call each other, and the composer goes one deeper for each step.
LONGEST_CHAIN = {
    "metric": "auc,average_precision,f1,calibration_slope",
    "score": ["a", "b"],
    "positive": "spam",
    "strata": "queue",
    "thresholds": "limits",
    "by": "shop",
}


@pytest.fixture
def project(tmp_path):
    leftovers = shutil.ignore_patterns("dbt_packages", "target", "package*.yml", "*.duckdb")
    folder = shutil.copytree(ROOT / "examples/dbt", tmp_path / "example", ignore=leftovers)
    shutil.copytree(ROOT / "sql/dbt", folder / "evalsql")
    (folder / "packages.yml").write_text("packages:\n  - local: evalsql\n")
    return folder


def parse(project):
    # Without a network, dbt can neither report usage nor look for updates.
    return subprocess.run(
        ["unshare", "-n", DBT2, "parse"],
        cwd=project,
        env=os.environ | {"DO_NOT_TRACK": "1", "NO_COLOR": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )


def outcomes(project, calls):
    """Each call's value, or its error. A parse shows nothing but errors, so a value is raised."""
    for at, call in enumerate(calls):
        raising = f"exceptions.raise_compiler_error('<<' ~ tojson([{call}]) ~ '>>')"
        (project / f"models/call_{at}.sql").write_text(f"{{{{ {raising} }}}}", encoding="utf-8")
    printed = parse(project).stdout
    found = {}
    for error in printed.split("[error]"):
        if place := re.search(r"call_(\d+)", error):
            value = re.search(r"<<(\[.*\])>>", error)
            found[int(place[1])] = json.loads(value[1])[0] if value else error
    assert len(found) == len(calls), printed[-2000:]
    return [found[at] for at in range(len(calls))]


def call_of(command, arguments):
    return f"evalsql.{command}('t', **{literal(arguments)})"


def test_the_example_parses(project):
    parsed = parse(project)
    assert parsed.returncode == 0, parsed.stdout
    nodes = json.loads((project / "target/manifest.json").read_text(encoding="utf-8"))["nodes"]
    assert nodes["model.example.daily_counts"]["config"]["materialized"] == "incremental"


def test_translated_python_gives_what_python_gives(project):
    macros, names = forms.translated()
    (project / "evalsql/macros/forms.sql").write_text(macros, encoding="utf-8")
    calls = [f"{names[each]}({', '.join(map(literal, given))})" for each, given in forms.CASES]
    expected = [json.dumps(function(*arguments)) for function, arguments in forms.CASES]
    got = map(json.dumps, outcomes(project, calls))
    assert [each for each in zip(calls, got, expected, strict=True) if each[1] != each[2]] == []


def test_every_macro_writes_the_sql_that_it_writes_in_dbt_1(request, project):
    sample = CASES[::4] if request.config.getoption("--sample") else CASES
    cases = [(command, arguments | options) for command, arguments, options in sample]
    cases += [(command, arguments) for command, arguments, _, _ in GOOD]
    cases += [
        ("auc", {"labels": "truth", "on": ["id", "day=date"], "score": "judged[0].p"}),
        ("test_valid_predictions", {"labels": "truth", "on": "id", "by": "segment"}),
        ("test_gate", {"require": ["auc >= 0.8", "n > 1e2"]}),
        ("compare", LONGEST_CHAIN),
    ]
    got = outcomes(project, [call_of(*case) for case in cases])
    for sql, (command, arguments) in zip(got, cases, strict=True):
        assert sql.strip() == package("duckdb")[command]("t", **arguments).strip(), arguments


def test_bad_arguments_and_values_out_of_range_are_refused(project):
    # Jinja has no way to write NaN.
    cases = [case for case in BAD if "nan" not in map(str, case[1].values())]
    cases += [("counts", {"decimals": each}, "from 0 to 15") for each in (-1, 99)]
    got = outcomes(project, [call_of(command, arguments) for command, arguments, _ in cases])
    for error, (_, arguments, said) in zip(got, cases, strict=True):
        assert re.search(f"evalsql: .*({said}|{said.strip('`')}=)", error), (arguments, error)
