import re

from tools import generate_dbt


def test_the_macros_are_those_of_the_templates():
    folder = generate_dbt.FOLDER
    found = {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.rglob("*.*")
    }
    assert found == generate_dbt.files(), "Stale. Run: python -m tools.generate_dbt"


def test_no_variable_of_a_loop_has_the_name_of_a_dicts_method():
    """It is kept in a namespace, and dbt 2 would not give `values` back from there."""
    paths = generate_dbt.FOLDER.glob("code/*.sql")
    code = "".join(path.read_text(encoding="utf-8") for path in paths)
    assert re.findall(r"carried_\.(items|keys|values)\b", code) == []
