// Figures by keyboard: what a click chooses, the legend, and the view. highlight.js selects samples, and tables.js has tables.
(function (app) {
  const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] }; // axis and sign, in pixels
  const CHOOSING = ["Enter", " "];
  const PANS = { a: ["x", -1], d: ["x", 1], s: ["y", -1], w: ["y", 1] };
  const ZOOMS = { "+": 2 / 3, "=": 2 / 3, "-": 3 / 2 };
  const HOVER_MILLISECONDS = 80; // Plotly may hold a label back for 50
  const voice = Object.assign(document.createElement("div"), { className: "visually-hidden", role: "status" });

  const choosers = (plot) => (plot._fullData ?? []).filter(({ visible, meta }) => visible === true && meta?.sets);
  const freeAxes = ({ _fullLayout: layout }) => Object.keys(layout).filter((key) => /^[xy]axis\d*$/.test(key) && !layout[key].fixedrange).map((key) => layout[key]);

  // Each point or cell that a click can choose, and where it is.
  function choices(plot) {
    return choosers(plot).flatMap((trace) => {
      const axes = app.axesOf(plot, trace);
      const choice = (pointNumber, customdata, place) => ({
        data: trace, curveNumber: trace.index, pointNumber, customdata, place, pixels: axes.map((axis, at) => axis._offset + axis.c2p(place[at])),
      });
      const drawn = plot.calcdata[trace.index];
      if (trace.type !== "heatmap") return drawn.map(({ x, y }, at) => choice(at, trace.customdata[at], [x, y]));
      const middle = (edges, at) => (edges[at] + edges[at + 1]) / 2;
      const [{ x, y, z }] = drawn;
      return z.flatMap((cells, row) =>
        [...cells].flatMap((value, column) => (Number.isFinite(value) ? choice([row, column], trace.customdata[row][column], [middle(x, column), middle(y, row)]) : [])),
      );
    }).filter(({ pixels }) => pixels.every(Number.isFinite));
  }

  // An arrow goes to whatever comes next that way, so that everything can be reached. The first goes to the top.
  function moveOrChoose(plot, { key }) {
    const all = choices(plot);
    const here = all.find(({ curveNumber, pointNumber }) => `${[curveNumber, pointNumber]}` === plot.cursor);
    if (CHOOSING.includes(key)) return here && app.pickPoint(here);
    const [along, sign] = here ? ARROWS[key] : ARROWS.ArrowDown;
    const from = here?.pixels ?? [0, -1e6];
    const ahead = ({ pixels }) => sign * (pixels[along] - from[along]);
    const aside = ({ pixels }) => Math.abs(pixels[1 - along] - from[1 - along]);
    const next = all.filter((each) => ahead(each) > 0).sort((a, b) => ahead(a) - ahead(b) || aside(a) - aside(b))[0] ?? here;
    if (!next) return;
    const { curveNumber, pointNumber, data, customdata, place: [xval, yval] } = next;
    const isCell = data.type === "heatmap";
    plot.cursor = `${[curveNumber, pointNumber]}`;
    Plotly.Fx.hover(plot, [isCell ? { curveNumber, xval, yval } : { curveNumber, pointNumber }], data.xaxis + data.yaxis);
    setTimeout(() => {
      const label = [...plot.querySelectorAll(".hoverlayer text")].map((text) => text.dataset.unformatted.replace(/<.*?>/g, " "));
      voice.textContent = [...(isCell ? data.meta.sets.map((name, at) => `${name} ${customdata[at]}`) : []), ...label].join(", ");
    }, HOVER_MILLISECONDS);
  }

  function moveView(plot, key) {
    const ranges = freeAxes(plot).map((axis) => {
      const [low, high] = axis.range.map((end) => axis.r2l(end));
      const [letter, sign] = PANS[key] ?? [];
      const middle = (low + high) / 2 + (axis._id[0] === letter ? (sign * (high - low)) / 5 : 0);
      const half = ((ZOOMS[key] ?? 1) * (high - low)) / 2;
      return [`${axis._name}.range`, [middle - half, middle + half].map((end) => axis.l2r(end))];
    });
    Plotly.relayout(plot, Object.fromEntries(ranges));
  }

  const entries = (plot) => (plot._fullLayout.legend?.itemclick ? [...plot.querySelectorAll(".legendtoggle")] : []);

  function useLegend(plot, { key, target }) {
    const all = entries(plot);
    if (ARROWS[key]) all.at((all.indexOf(target) + ARROWS[key][1]) % all.length).focus();
    else for (const type of ["mousedown", "mouseup", "click"]) target.dispatchEvent(new MouseEvent(type));
  }

  function pressed(plot, event) {
    const { key, target } = event;
    if (event.altKey) return;
    const isPlain = !event.ctrlKey && !event.metaKey;
    const steers = key in ARROWS || CHOOSING.includes(key);
    if (steers && target.matches(".legendtoggle")) useLegend(plot, event);
    else if (steers && choosers(plot).length) moveOrChoose(plot, event);
    else if (isPlain && (key in PANS || key in ZOOMS)) moveView(plot, key);
    else if (isPlain && key === "0") plot.querySelector(".modebar-btn[data-val=reset]")?.click();
    else if (choosers(plot).length || !app.selectByKey(plot, event)) return;
    event.preventDefault();
    if (!CHOOSING.includes(key)) plot.scrollIntoView({ block: "nearest" }); // the panel that a selection opens may hide it
  }

  // A figure is one stop for Tab, and its legend another. The keys do the toolbar's work.
  function describe(plot) {
    const keys = [choosers(plot).length ? "Arrows move, and Enter chooses." : app.selectingKeys(plot), freeAxes(plot).length && "+ and − zoom, W A S D pan, 0 resets."];
    const title = plot.closest(".panel")?.querySelector("h2");
    Object.assign(plot, { tabIndex: 0, role: "application", ariaRoleDescription: "figure", ariaLabel: title?.textContent });
    plot.setAttribute("aria-description", keys.filter(Boolean).join(" "));
    plot.querySelectorAll(".modebar-btn").forEach((button) => (button.tabIndex = -1));
    entries(plot).forEach((entry, at) => {
      const { parentNode: row } = entry;
      Object.assign(entry, { tabIndex: at ? -1 : 0, role: "switch", ariaLabel: row.textContent, ariaChecked: String(row.style.opacity === "1") });
    });
  }

  // A new page starts at its top for Tab too.
  document.addEventListener("click", ({ target }) => target.closest("#skip, #sidebar nav a") && document.querySelector("main").focus({ preventScroll: true }));

  app.joinKeyboard = (plot) => {
    document.querySelector("main").append(voice);
    plot.on("plotly_afterplot", () => describe(plot));
    plot.addEventListener("keydown", (event) => pressed(plot, event));
    plot.addEventListener("blur", () => Plotly.Fx.unhover(plot));
    describe(plot);
  };
})(window.renalmap);
