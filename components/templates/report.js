// Figures are drawn one at a time, nearest first, so that the text can be read and scrolled meanwhile.
const { config, figures } = JSON.parse(document.getElementById("drawings").textContent);
const waiting = [...document.querySelectorAll(".plot")];
// Measured while everything is unfolded.
const sizes = new Map(waiting.map((plot) => [plot, { width: plot.clientWidth, height: plot.clientHeight }]));
document.querySelectorAll("details").forEach((details) => (details.open = false));
const distance = (plot) => Math.abs(plot.getBoundingClientRect().top);

function drawNext() {
  const plot = waiting.sort((a, b) => distance(b) - distance(a)).pop();
  const { data, layout } = figures[plot.id];
  return Plotly.newPlot(plot, data, { ...layout, ...sizes.get(plot) }, config);
}

(async () => {
  while (waiting.length) {
    await drawNext();
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.classList.add("drawn");
})();
