"""Files as people save them give the clean result, or an error that names the cause."""

import gzip
import json
import re
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest

from evalsql import EvalSQLWarning, InputError
from tests.support import assert_same, row, rows

CLEAN = """city,label,score
Zürich,1,0.91
Zürich,0,0.35
Zürich,0,0.62
Zürich,1,0.5
Köln,1,0.8
Köln,0,0.125
Köln,1,0.4
Köln,0,0.4
"""
LINES = CLEAN.splitlines()
# By hand: 3.5 and 3 of 4 pairs; the squared errors add up to 0.575625 and 0.765.
EXPECTED = [
    {
        "city": "Köln",
        "n": 4,
        "n_excluded": 0,
        "tp": 1,
        "fp": 0,
        "auc": 0.875,
        "brier": 0.575625 / 4,
    },
    {"city": "Zürich", "n": 4, "n_excluded": 0, "tp": 2, "fp": 1, "auc": 0.75, "brier": 0.765 / 4},
]


def each_cell(change, separator=","):
    return "".join(separator.join(map(change, line.split(","))) + "\n" for line in LINES)


def each_score(change):
    return re.sub(r"0\.\d+", lambda score: change(score[0]), CLEAN)


def r_quotes(cell):
    return cell if cell[0].isdigit() else f'"{cell}"'


def numbered(text, header, first):
    return "".join(
        (first.format(n) if n else header) + line for n, line in enumerate(text.splitlines(True))
    )


TWINS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces, from R": each_cell(r_quotes, " "),
    "row names, from R": numbered(each_cell(r_quotes, " "), "", '"{}" '),
    "row names and commas, from R": numbered(each_cell(r_quotes), "", '"{}",'),
    "aligned columns": each_cell(lambda cell: cell.rjust(9), ""),
    "quoted decimal commas": each_score(lambda score: f'"{score.replace(".", ",")}"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "CRLF, then LF": CLEAN.replace("\n", "\r\n", 3),
    "LF, then CRLF": CLEAN.replace("\n", "\r\n").replace("\r\n", "\n", 1),
    "no last line end": CLEAN.strip(),
    "quotes around everything": each_cell(lambda cell: f'"{cell}"'),
    "spaces after separators": CLEAN.replace(",", ", "),
    "spaces before quotes": each_cell(lambda cell: f'"{cell}"', ",   "),
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n\n"),
    "lines of spaces": CLEAN.replace("0.5\n", "0.5\n   \n"),
    "bare separators": CLEAN.replace("0.5\n", "0.5\n,,\n , ,\n") + ",\n,,,,\n",
    "a separator at each line's end": CLEAN.replace("\n", ",\n"),
    "a title": "Scores for March, by label and score,\n,,\n" + CLEAN,
    "a title of our words": "city label score\n" + CLEAN,
    "a title with an open quote": '"Best" model, 5" disks\n' + CLEAN,
    "sep=": "sep=;\n" + CLEAN.replace(",", ";"),
    "an unnamed index": numbered(CLEAN, ",", "{},"),
    "another header": CLEAN.replace("city,label,score", "City , LABEL,  Score "),
    "mixed labels": CLEAN.replace(",1,0.9", ",TRUE,0.9")
    .replace(",1,0.5", ",Yes ,0.5")
    .replace(",1,0.8", ",+1,0.8")
    .replace(",0,0.4", ",0.0,0.4"),
    "exponents": each_score(lambda score: f"{float(score):E}"),
    "percentages": each_score(lambda score: f"{float(score) * 100:g}%"),
    "percentages in German": each_score(lambda score: f"{float(score) * 100:g}\xa0%")
    .replace(",", ";")
    .replace(".", ","),
    "keys with outer spaces": CLEAN.replace("Köln,1", " Köln\xa0,1"),
    "decomposed keys": CLEAN.replace("Köln,1", "Ko\u0308ln,1"),
}


@pytest.mark.parametrize("kind", TWINS)
def test_a_twin_gives_the_clean_result(saved, kind):
    assert_same(rows(saved(TWINS[kind]), "summary", by="city"), EXPECTED)


def test_row_names_without_quotes_are_never_silent(saved):
    path = saved(numbered(CLEAN.replace(",", "\t"), "", "{}\t"))
    with pytest.warns(EvalSQLWarning, match="R's row name"):
        assert_same(rows(path, "summary", by="city"), EXPECTED)


@pytest.mark.parametrize(
    "name",
    ["S.CSV", "scores [v2] (copy).csv", "оценки 数.txt", "it's *.csv", "s.csv.GZ", "label=7", "s"],
)
def test_any_name(saved, name):
    saved("label,score\n1,0\n0,1\n", "it's another.csv")
    content = gzip.compress(CLEAN.encode()) if name.endswith("GZ") else CLEAN
    assert_same(rows(saved(content, name), "summary", by="city"), EXPECTED)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named(saved, encoding):
    path = saved(CLEAN.encode(encoding))
    with pytest.raises(InputError, match="encoding"):
        rows(path, "summary", by="city")
    assert_same(rows(path, "summary", by="city", encoding=encoding), EXPECTED)


def test_a_foreign_byte_far_down_is_not_missed(saved):
    with pytest.raises(InputError, match="encoding"):
        rows(
            saved((LINES[0] + "\nBern,1,0.5" * 5000 + "\nKöln,0,0.1").encode("cp1252")),
            "auc",
            by="city",
        )


@pytest.mark.parametrize("name", ["s.json", "s.jsonl", "bom.json"])
def test_json(saved, name):
    records = pd.read_csv(saved(CLEAN)).to_dict("records")
    records[0] |= {"score": "91%", "city": " Zu\u0308rich"}
    text = "\n".join(map(json.dumps, records)) if name.endswith("l") else json.dumps(records)
    assert_same(
        rows(saved("\ufeff" * name.startswith("bom") + text, name), "summary", by="city"), EXPECTED
    )


def test_workbooks(tmp_path, saved):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("March")
    for cells in (["Scores"], [], ["city", "label", "score", "day", "shop"]):
        sheet.append(cells)
    for city, label, score in pd.read_csv(saved(CLEAN)).itertuples(index=False):
        sheet.append([city, bool(label), score, datetime(2026, 3, 4, 10), 7])
    book.save(path := tmp_path / "s.xlsx")
    assert_same(rows(path, "summary", by="city"), EXPECTED)
    got = rows(path, "auc", sheet="March", time="day", every="day", by="shop")
    assert [(each["shop"], each["period"]) for each in got] == [(7, date(2026, 3, 4))]
    with pytest.raises(InputError, match="Did you mean 'March'"):
        rows(path, "auc", sheet="Marc")
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.warns(EvalSQLWarning, match="Read sheet 'March'.*`sheet`"):
        rows(path, "auc")


@pytest.mark.parametrize(
    "marker", ["NA", "N/A", "n/a", "NaN", "null", "NULL", "#N/A", "", " ", '""']
)
def test_missing_markers(saved, marker):
    text = "id,label,score,w\na,1,0.9,1\nb,0,0.1,1\nc,?,0.5,1\nd,1,?,1\ne,1,0.5,?\n".replace(
        "?", marker
    )
    assert_same(rows(saved(text), "summary", weight="w"), [{"n": 2, "n_excluded": 3, "auc": 1}])


def test_decimals_that_come_late_are_not_rounded(saved):
    path = saved("label,score\n" + "1,1\n0,0\n" * 60_000 + "1,0.6\n0,0.7\n")
    assert_same(rows(path, "metrics", {"threshold": 0.65}), [{"tp": 60_000, "fp": 1, "fn": 1}])


def test_a_glob_whose_files_differ(saved):
    saved("label,score\n1,0.9\n0,0.4\n", "part_1.csv")
    folder = saved("SCORE;id;label\n0,3;a;1\n0,1;b;0\n", "part_2.csv").parent
    assert row(folder / "part_*.csv", "auc")["auc"] == 0.75
    saved("label,p\n1,0.9\n", "part_3.csv")
    with pytest.raises(InputError, match=r"No column 'score' in .*part_3"):
        row(folder / "part_*.csv", "auc")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["007", "7"], ["007", "7"]),
        (["NA", "EU", ""], ["EU", "NA", None]),
        (["10", "9", ""], [9, 10, None]),
        (["1.10", "1.1"], ["1.1", "1.10"]),
        (["10.5", "9.0"], [9.0, 10.5]),
        (["nan", "inf"], ["inf", "nan"]),
    ],
)
def test_keys_keep_their_meaning(saved, keys, expected):
    path = saved("k,label,score\n" + "".join(f"{key},1,0.5\n" for key in keys))
    assert [each["k"] for each in rows(path, "metrics", by="k")] == expected


@pytest.mark.parametrize(
    "days",
    [
        ["2026-04-03", "2026-04-25 23:59:59"],
        ["2026/4/3", "2026-04-24T22:30:00-05:00"],
        ["03/04/2026", "25/04/2026"],
        ["4/3/2026 9:05 PM", "4/25/26"],
        ["3.4.2026 21:05", "25.04.26"],
        ["3-Apr-26", '"April 25, 2026"'],
        ["20260403", "25 Apr 2026"],
    ],
)
def test_dates(saved, days):
    path = saved("day,label,score\n" + "".join(f"{day},1,0.5\n" for day in days))
    got = rows(path, "metrics", time="day", every="day")
    assert [each["period"] for each in got] == [date(2026, 4, 3), date(2026, 4, 25)]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ('label,score,w\n1,0.9,"1,234"\n0,0.1,2\n', 1236),
        ("label;score;w\n1;0,9;1,234\n0;0,1;2\n", 3.234),
        ("label;score;w\n1;0,9;1.234\n0;0,1;2\n", 1236),
        ("label;score;w\n1;9;1 234,5\n0;1;1.000.000\n", 1001234.5),
    ],
)
def test_thousands_where_the_file_shows_its_decimal_mark(saved, text, total):
    got = row(saved(text), "auc", weight="w")
    assert got["positives"] + got["negatives"] == pytest.approx(total)


def test_a_bad_row_can_be_left_out(saved):
    path = saved(CLEAN + "Total,,4.1\nBern,1,about 0.7\n")
    assert row(path, "auc", where="city NOT IN ('Total', 'Bern')")["n"] == 8


DAYS = {"time": "day", "every": "month"}
REFUSED = {
    "a word": (CLEAN + "Köln,1,about 0.7\n", {}, "'about 0.7', which is not a number"),
    "a units row": (CLEAN.replace("score\n", "score\n,(0/1),(%)\n"), {}, r"'\(%\)'"),
    "a totals row": (CLEAN + "Total,,4.105\n", {}, "'Total' looks like a totals row"),
    "a totals row with every sum": (CLEAN + "Total,4,4.105\n", {}, "'4'"),
    "a field too many": (
        CLEAN + "Köln,1,0,7\nKöln,0,0.2\n",
        {},
        "Line 10 .* 4 fields.*'Köln,1,0,7'",
    ),
    "unquoted decimal commas": ("label,score\n1,0,9\n0,0,1\n", {}, "Line 2 .* 3 fields"),
    "a line cut short": (CLEAN + "Köln,1", {}, "Line 10 .* 2 fields"),
    "an open quote": (CLEAN.replace("Köln,0,0.1", '"Köln,0,0.1'), {}, "quote"),
    "nothing": ("", {}, "is empty"),
    "blank lines only": ("\n \n", {}, "is empty"),
    "a header only": (LINES[0], {}, "no rows"),
    "no header": ("1,0.9\n0,0.1\n", {}, "seems to have no header"),
    "a repeated name": ("label,score,score\n1,0.9,0.1\n", {}, "2 columns are named 'score'"),
    "a comma of either kind": (
        'label,score,w\n1,9,"1,234"\n0,1,2\n',
        {"weight": "w"},
        "'1,234'.*decimal comma",
    ),
    "a long line": (CLEAN + "x" * 2_000_001 + ",1,0.5\n", {}, "longer than 2,000,000"),
    "day or month": ("day,label,score\n03/04/2026,1,0.9\n", DAYS, "the day or the month"),
    "both orders": (
        "day,label,score\n13/04/2026,1,0.9\n04/13/2026,0,0.1\n",
        DAYS,
        "some month first",
    ),
    "day or year": (
        "day,label,score\n26-04-03,1,0.9\n26-04-25,0,0.1\n",
        DAYS,
        "the day or the year",
    ),
    "a month with no day": ("day,label,score\n202611,1,0.9\n", DAYS, "not a date"),
    "no date": ("day,label,score\n2026-02-30,1,0.9\n", DAYS, "'2026-02-30', which is not a date"),
}


@pytest.mark.parametrize("kind", REFUSED)
def test_the_cause_is_named(saved, kind):
    text, options, words = REFUSED[kind]
    with pytest.raises(InputError, match=words):
        rows(saved(text), "auc", **options)


@pytest.mark.parametrize("name", ["s.csv.gz", "s.parquet", "s.json", "s.xlsx"])
def test_a_truncated_file_is_refused(tmp_path, name):
    data, path = pd.DataFrame({"label": [0, 1] * 2000, "score": range(4000)}), tmp_path / name
    {
        ".gz": data.to_csv,
        ".parquet": data.to_parquet,
        ".json": lambda path: data.to_json(path, orient="records"),
        ".xlsx": data.to_excel,
    }[path.suffix](path)
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(InputError, match=name):
        rows(path, "auc")


# By hand: 3 of 4 pairs.
FOUR = [(1, 0.9), (0, 0.1), (1, 0.3), (0, 0.4)]


@pytest.mark.parametrize("inside", ["\n", "\r\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_header_cell_on_two_lines(tmp_path, inside, end):
    lines = [f'label,score,"Sales{inside}region"', *(f"{y},{p},a" for y, p in FOUR), ""]
    (tmp_path / "s.csv").write_bytes(end.join(lines).encode())
    assert row(tmp_path / "s.csv", "auc", by="Sales region")["auc"] == 0.75


def test_a_header_cell_on_two_lines_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for cells in [("label", "Model\nscore"), *FOUR]:
        book.active.append(cells)
    book.save(tmp_path / "s.xlsx")
    assert row(tmp_path / "s.xlsx", "auc", score="Model score")["auc"] == 0.75


@pytest.mark.parametrize(
    "text", ["1,0.9\n0,0.1\n", "yes;0,9\nno;0,1\n", "a7,1,NA\nb8,0,3\nc9,1,4\n", "1,0.9\n"]
)
def test_values_are_not_offered_as_column_names(saved, text):
    with pytest.raises(InputError, match="seems to have no header") as error:
        row(saved(text), "auc")
    assert "one of" not in str(error.value)


@pytest.mark.parametrize("text", ["y,p\n1,0.9\n", "y,0,1\ncat,0.3,0.7\n", "y,0.5\n1,0.9\n"])
def test_names_that_are_numbers_are_still_offered(saved, text):
    with pytest.raises(InputError, match="one of: 'y'"):
        row(saved(text), "auc")


@pytest.mark.parametrize("own_fields", [False, True])
def test_json_with_hundreds_of_fields(saved, own_fields):
    records = [
        {"label": y, "score": p} | {f"c{n}x{at * own_fields}": 1.5 for n in range(250)}
        for at, (y, p) in enumerate(FOUR * (4 if own_fields else 1))
    ]
    assert row(saved("\n".join(map(json.dumps, records)), "s.jsonl"), "auc")["auc"] == 0.75


def test_a_csv_with_thousands_of_columns(saved):
    header = "label,score" + "".join(f",c{n}" for n in range(5000))
    lines = [header, *(f"{y},{p}" + ",1" * 5000 for y, p in FOUR)]
    assert row(saved("\n".join(lines)), "auc")["auc"] == 0.75


@pytest.mark.parametrize("first", [2**63, 10**20, 10**40])
def test_long_json_keys_stay_apart(saved, first):
    records = [{"id": first + n, "label": y, "score": p} for n in (1, 2) for y, p in FOUR]
    path = saved(json.dumps(records), "s.json")
    assert [each["id"] for each in rows(path, "auc", by="id")] == [str(first + 1), str(first + 2)]
    assert row(path, "auc", where=f"id = '{first + 1}'")["n"] == 4


@pytest.mark.parametrize(
    ("name", "score"),
    [
        ("s.csv", "9007199254740993"),
        ("s.csv", "-9007199254740993.0"),
        ("s.csv", "9,007,199,254,740,993"),
        ("s.jsonl", "9007199254740993"),
        ("s.jsonl", "100000000000000000001"),
    ],
)
def test_an_integer_score_that_a_double_would_round_is_refused(saved, name, score):
    text = f"label;score\n0;0.5\n1;{score}\n"
    if name == "s.jsonl":
        text = f'{{"label": 0, "score": 0.5}}\n{{"label": 1, "score": {score}}}\n'
    with pytest.raises(InputError, match=f"holds '{score}', an integer"):
        row(saved(text, name), "auc")


def test_huge_scores_that_a_double_holds_are_read(saved):
    text = f"label,score\n1,1e300\n0,{2**53}\n1,{2**53 + 2}\n0,{2**70}\n"
    assert row(saved(text), "auc")["auc"] == 0.75
