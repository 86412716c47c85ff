"""Text as NumPy and Spark write it."""

import pandas as pd
import pytest

from evalsql import InputError, OptionError
from tests.support import row, rows

# By hand: 3 of 4 pairs.
FOUR = "1,0.9\n0,0.1\n1,0.3\n0,0.4\n"
BY_POSITION = {"no_header": True, "label": "1", "score": "2"}


@pytest.mark.parametrize(
    "text",
    [
        FOUR,
        "\ufeff" + FOUR,
        "\n" + FOUR,
        FOUR.replace(",", " "),
        FOUR.replace(",", "   "),
        FOUR.replace(",", ", "),
        FOUR.replace(",", ";").replace(".", ","),
        FOUR.replace("\n", "\r\n", 1),
        FOUR.replace("\n", ',"a \\"b\\", c"\n'),
    ],
)
def test_no_header_keeps_the_first_row(saved, text):
    result = row(saved(text), "auc", **BY_POSITION)
    assert (result["n"], result["auc"]) == (4, 0.75)


@pytest.mark.parametrize("text", [FOUR, "0,1\n1,2\n0,3\n1,4\n", "1,7\n0,3\n"])
def test_a_case_is_not_taken_for_the_header(saved, text):
    with pytest.raises(InputError, match=r"no.header"):
        row(saved(text), "auc", label="1", score="2")


def test_no_header_is_refused_for_parquet(tmp_path):
    pd.DataFrame({"1": [1, 0], "2": [0.9, 0.1]}).to_parquet(tmp_path / "s.parquet")
    with pytest.raises(OptionError, match="is for text files"):
        row(tmp_path / "s.parquet", "auc", **BY_POSITION)


@pytest.mark.parametrize("above", [1, 300])
@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"said \"no\", twice"', 'said "no", twice'),
        (r'"5\""', '5"'),
        (r'"\"a\" \\"', '"a" \\'),
        ('"a\n\\"b\\""', 'a\n"b"'),
        (r'"C:\"', "C:\\"),
    ],
)
def test_backslashes(saved, written, meant, above):
    text = "note,label,score\n" + "x\\y,1,0.5\n" * above + f"{written},1,0.9\n{written},0,0.1\n"
    result = rows(saved(text), "auc", by="note")
    assert {each["note"]: each["n"] for each in result} == {"x\\y": above, meant: 2}
