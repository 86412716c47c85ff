// Shows the precomputed figures for one model at one step. It computes no metric.
const { size, markers, models } = JSON.parse(document.getElementById("slider-data").textContent);
const slider = document.getElementById("slider");
const range = slider?.querySelector("input");
const positions = models.map((model) => model.start);
let chosen = 0;

function show() {
  const step = models[chosen].steps[positions[chosen]];
  for (const element of document.querySelectorAll("[data-figure]")) {
    element.textContent = step.text[element.dataset.figure];
  }
  for (const curve of ["roc", "pr"]) {
    const marker = document.querySelectorAll(`#${curve} .${markers}_marks path`)[chosen];
    const [x, y] = step[curve];
    marker.setAttribute("opacity", x === null || y === null ? 0 : 1);
    marker.setAttribute("transform", `translate(${x * size},${(1 - y) * size})`);
  }
  if (range) {
    slider.hidden = models[chosen].steps.length === 1;
    range.max = models[chosen].steps.length - 1;
    range.value = positions[chosen];
    range.setAttribute("aria-valuetext", step.text.threshold);
  }
}

range?.addEventListener("input", () => {
  positions[chosen] = range.valueAsNumber;
  show();
});
for (const radio of document.getElementsByName("model")) {
  radio.addEventListener("change", () => {
    chosen = Number(radio.value);
    show();
  });
}
show();
