// Sorts and folds tables, and copies SQL.
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function sortRows(table) {
  const heading = table.querySelector("th[aria-sort]");
  const sign = heading?.getAttribute("aria-sort") === "descending" ? -1 : 1;
  const order = (a, b) => {
    if (!heading) return a.dataset.row - b.dataset.row;
    const [x, y] = [a, b].map((row) => row.cells[heading.cellIndex]);
    const [hasX, hasY] = [x, y].map((cell) => "value" in cell.dataset);
    if (hasX && hasY) return sign * (x.dataset.value - y.dataset.value);
    // Undefined values come last either way, and so does a PSI that is within chance.
    return hasY - hasX || sign * byText(x.textContent, y.textContent);
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(order));
}

for (const heading of document.querySelectorAll(".rows th")) {
  heading.querySelector("button").addEventListener("click", () => {
    const table = heading.closest("table");
    // A third click brings back the first order.
    const next = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
    table.querySelector("th[aria-sort]")?.removeAttribute("aria-sort");
    if (next) heading.setAttribute("aria-sort", next);
    sortRows(table);
  });
}

for (const rows of document.querySelectorAll(".rows:has(tbody tr:nth-child(n + 16):not(.pinned))")) {
  const button = Object.assign(document.createElement("button"), { className: "unfold" });
  const all = `Show all ${rows.querySelector("tbody").rows.length} rows`;
  const toggle = () => (button.textContent = rows.classList.toggle("folded") ? all : "Show fewer");
  button.addEventListener("click", toggle);
  rows.after(button);
  toggle();
}

for (const button of document.querySelectorAll("#sql button")) {
  button.addEventListener("click", () => {
    // Unlike navigator.clipboard, this also works in a notebook's frame.
    getSelection().selectAllChildren(button.nextElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected: press Ctrl+C";
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}

