from tools import generate_dbt


def test_the_macros_are_those_of_the_templates():
    folder = generate_dbt.FOLDER
    found = {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8")
        for path in folder.rglob("*.*")
    }
    assert found == generate_dbt.files(), "Stale. Run: python -m tools.generate_dbt"
