// Shows the precomputed figures for one model at one step. It computes no metric.
const { size, markers, rates, models } = JSON.parse(document.getElementById("slider-data").textContent);
const slider = document.getElementById("slider");
const positions = models.map((model) => model.start);
let chosen = 0;

function setRange(range, number) {
  range.max = models[number].steps.length - 1;
  range.value = positions[number];
  range.setAttribute("aria-valuetext", models[number].steps[positions[number]].text.threshold);
}

function showGroups(section, step) {
  setRange(section.querySelector("input"), chosen);
  section.querySelector("[data-threshold]").textContent = step.text.threshold;
  section.querySelector("[data-reach]").textContent = step.reach;
  section.querySelector(".rows").style.setProperty("--fpr-reach", step.reach);
  for (const row of section.querySelectorAll("tbody tr")) {
    const figures = step.groups[row.dataset.row].split(" ");
    rates.forEach((rate, place) => {
      const [at, low, high] = figures.slice(3 * place);
      const cell = row.querySelector(`[data-name=${rate}]`);
      cell.querySelector("span").textContent = at || "\u2013";
      cell.querySelector("small").textContent = low && `${low} to ${high}`;
      if (at) cell.dataset.value = at;
      else delete cell.dataset.value;
      const all = isNaN(step.text[rate]) ? "" : step.text[rate];
      for (const [name, value] of Object.entries({ at, low, high, all })) {
        cell.querySelector("div")?.style.setProperty(`--${name}`, value);
      }
    });
  }
  if (section.querySelector("th[aria-sort]")) sortRows(section.querySelector("table"));
}

function show() {
  const step = models[chosen].steps[positions[chosen]];
  for (const element of document.querySelectorAll("[data-figure]")) {
    element.textContent = step.text[element.dataset.figure];
  }
  for (const curve of ["roc", "pr"]) {
    const marker = document.querySelectorAll(`#${curve} .${markers}_marks path`)[chosen];
    const [x, y] = step[curve];
    marker?.setAttribute("opacity", x === null || y === null ? 0 : 1);
    marker?.setAttribute("transform", `translate(${x * size},${(1 - y) * size})`);
  }
  if (slider) {
    slider.hidden = !step.text.threshold || step.text.threshold === "\u2013";
    setRange(slider.querySelector("input"), chosen);
  }
  if (step.groups) showGroups(document.getElementById(`groups-${chosen}`), step);
}

function choose(number, position = positions[number]) {
  chosen = number;
  positions[number] = position;
  const radio = document.getElementsByName("model")[number];
  if (radio) radio.checked = true;
  show();
}

slider?.addEventListener("input", (event) => choose(chosen, event.target.valueAsNumber));
models.forEach((_, number) => {
  document.getElementsByName("model")[number]?.addEventListener("change", () => choose(number));
  document
    .querySelector(`#groups-${number} input`)
    ?.addEventListener("input", (event) => choose(number, event.target.valueAsNumber));
});
show();
