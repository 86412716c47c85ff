"""Results as an HTML table, for notebooks."""

from html import escape

from evalsql._output import excerpts
from evalsql._output.view import View


def render(view: View) -> str:
    def row(tag: str, texts: list[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    shown = excerpts.of(view, last=0)
    body = "".join(row("td", [view.cell(each, name) for name in each]) for each in shown.rows)
    note = f"{shown.verdict} Showing {shown.part}. For all, use .to_pandas().".lstrip()
    table = f"<table><thead>{row('th', view.columns)}</thead><tbody>{body}</tbody></table>"
    return table + (f"<p>{note}</p>" if shown.part else "")
