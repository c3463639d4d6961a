// What figures do in the browser. A trace with meta.sets turns a click into those settings, from its customdata;
// highlight.js says how one selects samples.
(function (app) {
  const MOST_GLIDING = 300; // points; 900 of them hold the page for a second or two

  app.pickPoint = (point) => {
    const names = point.data.meta?.sets;
    if (!names) return;
    const values = typeof point.customdata === "object" ? point.customdata : [point.customdata];
    app.pick(names.map((name, index) => [name, values[index]]));
  };

  function wire(plot) {
    plot.isWired = true;
    plot.on("plotly_click", ({ points: [point] }) => app.pickPoint(point));
    const judgeSize = () => plot.toggleAttribute("data-few-points", plot.querySelectorAll(".point").length <= MOST_GLIDING);
    plot.on("plotly_afterplot", judgeSize);
    judgeSize();
    app.joinHighlight(plot);
    app.joinKeyboard(plot);
  }

  // The grid takes long to draw, so it hears of the settings only once the map has had time to be painted.
  app.afterMap = (query, mapStatus, known) => {
    const pass = () => document.getElementById("grid-section") && window.dash_clientside.set_props("grid-query", { data: query });
    if (mapStatus && known?.nonce !== query.nonce) setTimeout(pass, 100);
  };

  const wireAll = () => document.querySelectorAll(".js-plotly-plot").forEach((plot) => plot.on && !plot.isWired && wire(plot));
  new MutationObserver(wireAll).observe(document.body, { childList: true, subtree: true });
})(window.renalmap);
