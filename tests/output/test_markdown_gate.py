"""A gate as it is appended to a CI summary."""

import pytest
from markdown_it import MarkdownIt

ODD = "<b>*x*</b> [a](b) `c`\n# d"
MARKDOWN = MarkdownIt("commonmark").enable("table")


@pytest.fixture
def gate(cli, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text(f'label,score,g\n1,0.9,a\n0,0.1,a\n1,0.8,"{ODD}"\n,0.7,"{ODD}"\n')
    return lambda command, *flags: cli(command, path, "--format", "markdown", *flags)


@pytest.mark.parametrize(
    ("command", "flags", "verdict"),
    [
        ("check", ["--where", "g = 'a'"], "Passed: every requirement is met"),
        ("check", ["--where", "g = 'a'", "--require", "n = 2"], "Passed: 2 of 2 checks"),
        ("check", ["--where", "g = 'a'", "--require", "n = 3"], "Failed: 1 of 2 checks"),
        ("check", [], "Failed: there is too little evidence"),
        ("auc", ["--by", "g"], "Failed: 1 of 2 rows"),
    ],
)
def test_it_starts_with_the_verdict_that_the_status_gives(gate, command, flags, verdict):
    outcome = gate(command, "--require", "auc > 0.5", *flags)
    assert outcome.out.startswith(f"### {verdict}\n\n| ")
    assert outcome.status == verdict.startswith("Failed")


def test_it_ends_with_its_warnings_as_plain_text(gate):
    odd_label = ("--column", "<b>*x*</b>=label", "--label", "<b>*x*</b>")
    outcome = gate("check", "--require", "auc > 0.5", "--by", "g", *odd_label)
    warnings = [line for line in outcome.err.splitlines() if line.startswith("Warning: ")]
    assert any("<b>*x*</b>" in each for each in warnings)
    texts = [each.children for each in MARKDOWN.parse(outcome.out) if each.type == "inline"]
    assert {piece.type for text in texts for piece in text} == {"text"}
    assert [text[0].content for text in texts[-len(warnings) :]] == warnings


def test_a_file_has_the_same_and_stays_apart_from_its_neighbours(gate, tmp_path):
    flags = ("check", "--require", "auc > 0.5", "--where", "g = 'a'")
    gate(*flags, "-o", tmp_path / "gate.md")
    written = (tmp_path / "gate.md").read_text()
    assert written == gate(*flags).out
    html = MARKDOWN.render(f"Before\n{written}{written}After")
    assert (html.count("<h3>"), html.count("<table>")) == (2, 2)
    assert html.endswith("<p>After</p>\n")
