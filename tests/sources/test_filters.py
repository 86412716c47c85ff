"""--where on a text file sees numbers, dates and booleans where people would."""

import json

import pytest

from evalsql import EvalSQLError
from tests.support import row

CASES = """age;code;version;day;vip;city;note;label;score
9;007;1.10;03/04/2026;TRUE;NA;3;1;0,9
50;7;1.1;25/04/2026;false;EU;many;0;0,1
100;8;1.2;01/05/2026;false;EU;12;1;0,6
NA;9;2.0;01/01/2026;;EU;4;0;0,2
"""


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("age >= 50", 2),
        ("age >= '50'", 2),
        ("age / 2 = 4.5", 1),
        ("AGE IS NULL", 1),
        ("age LIKE '1%'", 1),
        ("code = '007'", 1),
        ("code = 7", 2),
        ("code > 7", 2),
        ("version = '1.10'", 1),
        ("version = 1.1", 2),
        ("day >= '2026-04-10'", 2),
        ("day = '03/04/2026'", 1),
        ("day LIKE '01/%'", 2),
        ("vip", 1),
        ("score > 0.5 -- why", 2),
        ("city = 'NA'", 1),
        ("TRY_CAST(note AS DOUBLE) > 3", 2),
    ],
)
def test_a_column_has_the_type_that_its_use_needs(saved, where, n):
    assert row(saved(CASES), "metrics", where=where)["n"] == n


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("note > 3", "needs numbers in 'note', which holds 'many'"),
        ("day > '10/04/2026'", "YYYY-MM-DD"),
        ("city > '2026-01-01'", "needs dates in 'city'"),
    ],
)
def test_text_is_never_compared_in_place_of_numbers_or_dates(saved, where, words):
    with pytest.raises(EvalSQLError, match=words):
        row(saved(CASES), "metrics", where=where)


def test_json_strings_are_typed_too(saved):
    records = [{"age": age, "label": 1, "score": 0.5} for age in ("9", "50", "100")]
    assert row(saved(json.dumps(records), "s.json"), "metrics", where="age >= '50'")["n"] == 2


PAIRS = """a,b,x,y,start,end,due,first,last,label,score
10,09,10,9,25/04/2026,01/05/2026,01/05/2026,ann,bob,1,0.9
09,10,?,?,26/04/2026,13/04/2026,?,cy,al,0,0.1
100,20,100,20,27/04/2026,02/05/2026,20/05/2026,di,7,1,0.3
"""


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("a > b", 2),
        ("(a) <= (b)", 1),
        ("a - b > 0", 2),
        ("a > b + 1", 1),
        ("COALESCE(a, b) > b", 2),
        ("GREATEST(a, b) > 50", 1),
        ("CASE WHEN first = 'cy' THEN b ELSE a END > b", 2),
        ("a BETWEEN b AND a", 2),
        ('start < "end"', 2),
        ("first < last", 1),
    ],
)
def test_two_columns_compare_as_what_they_hold(saved, where, n):
    assert row(saved(PAIRS), "metrics", where=where)["n"] == n


@pytest.mark.parametrize("where", ["x > y", "a > y", "(x) > 5", "x - y > 0", "start < due"])
def test_a_placeholder_does_not_turn_a_comparison_to_text(saved, where):
    with pytest.raises(EvalSQLError, match=r"needs (numbers|dates) .* holds '\?'"):
        row(saved(PAIRS), "metrics", where=where)


@pytest.mark.parametrize(
    ("where", "n"),
    [
        ("day + 30 < '2026-04-01'", 1),
        ("1 + day - 2 = '2026-03-01'", 1),
        ("day + wait = paid", 2),
        ("day + 2 * wait > paid", 2),
        ("paid - day > 10", 1),
        ("paid - day > INTERVAL 10 DAY", 1),
        ("DATE '2026-03-04' - day <= 2", 2),
        ("day + INTERVAL 1 DAY + 1 = '2026-03-03'", 1),
    ],
)
def test_days_add_up(saved, where, n):
    text = (
        "day,paid,wait,label,score\n2026-03-01,2026-03-03,2,1,0.9\n"
        "2026-03-02,2026-03-07,5,0,0.1\n2026-03-03,2026-04-03,1,0,0.2\n"
    )
    assert row(saved(text), "metrics", where=where)["n"] == n
