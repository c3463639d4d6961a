// The browser's half of OnceFilled in components/cards.py, and the scripts that a card needs.
(function (app) {
  const RETRY_MILLISECONDS = 1500;

  // The tables' 2 MB of script are fetched for the first table, so that no figure waits for them.
  // Until then Dash only needs the component to exist.
  window.dash_ag_grid = { AgGrid: () => null };
  let tablesLoaded = null;

  function loadTables(onload) {
    const src = document.querySelector("meta[name=table-script]").content;
    const onerror = () => setTimeout(loadTables, RETRY_MILLISECONDS, onload);
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  }
  const whenTablesLoad = () => (tablesLoaded ??= new Promise(loadTables));

  app.tableApi = (id) => whenTablesLoad().then(() => dash_ag_grid.getApiAsync(id));

  app.OnceFilled = ({ filled, isTable, children }) => {
    const [isReady, setReady] = React.useState(!isTable || "getApi" in dash_ag_grid);
    React.useEffect(() => void (filled && !isReady && whenTablesLoad().then(() => setReady(true))), [filled, isReady]);
    if (!filled) return null;
    return isReady ? children : React.createElement("div", { className: "waiting", "data-dash-is-loading": true });
  };

  // The browser compiles plotly as it first runs, which it can do unseen while it waits for the server.
  async function warmUpPlotly() {
    const host = document.body.appendChild(Object.assign(document.createElement("div"), { inert: true }));
    const plot = host.attachShadow({ mode: "closed" }).appendChild(document.createElement("div"));
    const axis = { title: { text: "x" }, automargin: true };
    const points = { x: [0, 1], y: [0, 1], mode: "markers", showlegend: true };
    await Plotly.newPlot(plot, [points], { width: 200, height: 200, xaxis: axis, yaxis: { ...axis, scaleanchor: "x" } });
    Plotly.purge(plot);
    host.remove();
  }
  window.requestIdleCallback?.(() => document.getElementById("frame") || warmUpPlotly());
})(window.renalmap);
