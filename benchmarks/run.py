"""Times evalsql beside its peers, checks that the answers agree, and prints a Markdown table.

python benchmarks/run.py [--rows 10000000] [--only PART_OF_A_NAME] [--skip-large]
"""

import argparse
import compileall
import json
import math
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synthetic

HERE = Path(__file__).parent
PEERS = ("polars_ds", "rapidstats")

# The work, its arguments, how many times faster than scikit-learn it must be, and its other peers.
AGAINST_PEERS = [
    ("auc, distinct scores", {"task": "auc"}, 4, PEERS),
    ("auc, 4 decimals", {"task": "auc", "score": "rounded"}, 12, PEERS),
    ("auc by 1,000 groups, distinct", {"task": "auc", "by": "segment"}, 3.5, PEERS),
    (
        "auc by 1,000 groups, 4 decimals",
        {"task": "auc", "score": "rounded", "by": "segment"},
        3.5,
        PEERS,
    ),
    ("auc, weighted", {"task": "auc", "weight": "weight"}, 2, ()),
    ("summary", {"task": "summary"}, 4, ()),
    ("auc --bins 65536", {"task": "bins"}, 15, ()),
]
# The work, its arguments, the task that it is measured against, and the most that it may cost.
AGAINST_ITSELF = [
    ("auc --ci, distinct", {"task": "ci"}, "auc", 4),
    ("auc --ci, 4 decimals", {"task": "ci", "score": "rounded"}, "auc", 4),
    ("compare, distinct", {"task": "compare"}, "auc", 8),
    ("compare, 4 decimals", {"task": "compare", "score": "rounded"}, "auc", 8),
    ("metrics, 20 thresholds", {"task": "20 thresholds"}, "metrics", None),
    ("roc to Parquet", {"task": "roc.parquet"}, "auc", None),
    ("roc to CSV", {"task": "roc.csv"}, "auc", None),
    ("report by 1,000 groups", {"task": "report.html", "by": "segment"}, "summary", 6),
]


def python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def side_by_side(works, rounds, repeats=2):
    """Each work's best time. They take turns, so that a busy spell slows them all."""
    results = [
        [
            json.loads(python(HERE / "contenders.py", contender, repeats, json.dumps(arguments)))
            for contender, arguments in works
        ]
        for _ in range(rounds)
    ]
    return [min(each, key=lambda run: run["seconds"]) for each in zip(*results, strict=True)]


def verify(name, ours, theirs, tolerance=1e-9):
    for got, expected in zip(ours, theirs, strict=True):
        if not math.isclose(got, expected, rel_tol=0, abs_tol=tolerance):
            sys.exit(f"{name}: {got} differs from {expected}")


def show(name, ours, ratio, target, met):
    memory = f"{ours['gigabytes']:.1f} GB" if "gigabytes" in ours else ""
    cells = (name, f"{ours['seconds']:.2f} s", memory, ratio, target + " **missed**" * (not met))
    print(f"| {' | '.join(cells)} |", flush=True)


def against_peers(rounds, name, arguments, target, peers):
    binned = arguments["task"] == "bins"
    names = ("scikit_learn", *peers)
    theirs = arguments | {"task": "auc"} if binned else arguments
    ours, *others = side_by_side([("evalsql", arguments), *((n, theirs) for n in names)], rounds)
    expected = others[0]["answers"]
    if binned:
        auc, error = ours["answers"]
        verify(name, [auc], expected, error)
    else:
        for result in (ours, *others):
            verify(name, result["answers"], expected)
    ratios = [other["seconds"] / ours["seconds"] for other in others]
    text = ", ".join(
        f"{ratio:.1f}x {peer.replace('_', '-')} ({other['gigabytes']:.1f} GB)"
        for peer, ratio, other in zip(names, ratios, others, strict=True)
    )
    met = ratios[0] >= target and min(ratios) >= 1
    show(name, ours, text, f"{target}x{', 1x the others' if peers else ''}", met)


def against_itself(rounds, name, arguments, base_task, limit):
    works = [("evalsql", arguments), ("evalsql", arguments | {"task": base_task})]
    ours, base = side_by_side(works, rounds, repeats=1 if "." in arguments["task"] else 2)
    if arguments["task"] in ("ci", "compare", "auc with --labels"):
        verify(name, ours["answers"], base["answers"])
    if arguments["task"] == "20 thresholds":
        verify(name, ours["answers"][10:11], base["answers"])
    ratio = ours["seconds"] / base["seconds"]
    size = f", {ours['answers'][0] / 1e6:,.1f} MB" if "." in arguments["task"] else ""
    text = f"{ratio:.1f}x the time of {base_task}{size}"
    show(name, ours, text, f"at most {limit}x" if limit else "", ratio <= (limit or ratio))


def past_memory(usual_path, path, rows):
    python(HERE / "synthetic.py", path, rows)
    large = {"path": str(path), "task": "auc"}
    works = [("evalsql", large | {"memory_limit": "2GB"}), ("rapidstats", large)]
    ours, reference = side_by_side(works, rounds=1, repeats=1)
    verify("past memory", ours["answers"], reference["answers"])
    (usual,) = side_by_side([("evalsql", large | {"path": str(usual_path)})], rounds=2)
    ratio = ours["seconds"] / usual["seconds"]
    met = ratio <= 25 and ours["gigabytes"] < 3
    name = f"auc, {rows:,} rows, --memory-limit 2GB"
    show(name, ours, f"{ratio:.1f}x the time of a tenth", "at most 25x and 3 GB", met)


def start_up():
    def seconds(arguments):
        start = time.perf_counter()
        python(*arguments)
        return time.perf_counter() - start

    # As pip does when it installs.
    compileall.compile_dir(HERE.parent / "evalsql", quiet=1)
    summary = ("-m", "evalsql", "summary", HERE.parent / "examples/churn.csv", "--label", "churned")
    imports = ("-c", "import duckdb, sqlglot, typer")
    turns = [(seconds(summary), seconds(imports)) for _ in range(20)]
    ours, base = map(min, zip(*turns, strict=True))
    ratio = ours / base
    text = f"{ratio:.1f}x the time of importing duckdb, sqlglot and typer"
    show(
        "summary of a small file, from the shell", {"seconds": ours}, text, "at most 2x", ratio <= 2
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument(
        "--rounds", type=int, default=3, help="turns each, of two runs; the best counts"
    )
    parser.add_argument("--only", default="", help="run the work whose name holds this")
    parser.add_argument("--skip-large", action="store_true", help="skip ten times the rows")
    options = parser.parse_args()
    print(f"{options.rows:,} rows, {os.cpu_count()} cores, {platform.machine()}\n")
    print("| work | time | peak memory | ratio | target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.parquet")
        python(HERE / "synthetic.py", path, options.rows)
        for timing, works in ((against_peers, AGAINST_PEERS), (against_itself, AGAINST_ITSELF)):
            for name, arguments, *targets in works:
                if options.only in name:
                    timing(options.rounds, name, arguments | {"path": str(path)}, *targets)
        if options.only in "auc with --labels":
            joined = Path(folder, "joined.parquet")
            synthetic.with_labels_apart(path, joined)
            arguments = {"task": "auc with --labels", "path": str(joined)}
            against_itself(options.rounds, "auc with --labels", arguments, "auc", 2)
        if options.only in "past memory" and not options.skip_large:
            past_memory(path, Path(folder, "large.parquet"), 10 * options.rows)
    if options.only in "start-up":
        start_up()


if __name__ == "__main__":
    main()
