// What the tables of components/cards.py do in the browser.
(function (app) {
  const P_THRESHOLDS = [0.05, 0.01]; // a value is never rounded up to one, or a filter would lose what passes
  const numberFormats = []; // made on use, since the first takes 50 ms
  const columnNamed = (grid, name) => grid.getColumns()?.find((column) => column.colDef.context?.name === name);
  const valueIn = (params, name) => params.data?.[columnNamed(params.api, name)?.colDef.field];
  const samplesIn = (params) => valueIn(params, "members")?.split("\n") ?? [valueIn(params, "sample")];
  const isHighlighted = (params) => samplesIn(params).every((name) => app.highlighted.has(name));

  function rowClicked(params) {
    const { context, editable } = params.colDef;
    if (!context || editable) return; // a tick box, or a cell that is about to be edited
    const sources = Object.entries(context.clickSets);
    if (sources.length) app.pick(sources.map(([setting, column]) => [setting, valueIn(params, column)]));
    if (context.selects) app.choose(samplesIn(params), params.event);
  }

  function keyPressed(params) {
    const { key, ctrlKey, metaKey, target } = params.event;
    if (key === "Enter") rowClicked(params);
    if (key === "c" && (ctrlKey || metaKey) && target.matches(".ag-cell") && getSelection().isCollapsed) app.copy(target.innerText, "cell");
  }

  function formatNumber(value, decimals) {
    // New rows meet the old columns for a moment, so text can arrive here too.
    if (typeof value !== "number") return "";
    if (value !== 0 && Math.abs(value) < 0.001 && decimals === 3) return value.toExponential(1);
    numberFormats[decimals] ??= new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
    const rounded = numberFormats[decimals].format(value);
    const limit = decimals === 3 && P_THRESHOLDS.find((threshold) => threshold === Number(rounded) && value < threshold);
    return limit ? ([4, 5, 6].map((digits) => value.toFixed(digits)).find((text) => text < limit) ?? String(value)) : rounded;
  }

  // A number as a table shows it or as it is typed: 93.3%, 1,204, 1.2e-5, or 0,05.
  function readNumber(text) {
    const plain = String(text ?? "").replace(/[%\s]|(?<=[1-9]\d*),(?=\d{3}\b)/g, "").replace(",", ".").replace("−", "-");
    return plain && !isNaN(plain) ? Number(plain) : null;
  }

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    formatNumber,
    formatPercent: (value) => (typeof value === "number" ? `${(100 * value).toFixed(1)}%` : ""),
    readNumber,
    byNumber: (a, b) => (readNumber(a) ?? -Number.MAX_VALUE) - (readNumber(b) ?? -Number.MAX_VALUE),
    isHighlighted: (params) => (params.node.isMarked = isHighlighted(params)),
    rowClicked,
    keyPressed,
    searchAgain: app.searchAgain,
    countRows: app.countRows,
    wholePage: () => document.querySelector("main"),
  };

  // A table that shows none of the selected rows scrolls to the first.
  app.markRows = () =>
    document.querySelectorAll("[data-format=tsv][data-grid]").forEach(async (button) => {
      const api = await app.tableApi(button.dataset.grid);
      const isChosen = ({ data }) => isHighlighted({ api, data });
      const focus = button.closest(".panel").querySelector(".ag-cell:focus") && api.getFocusedCell();
      api.redrawRows({ rowNodes: api.getRenderedNodes().filter((node) => node.isMarked !== isChosen(node)) });
      if (focus) return api.setFocusedCell(focus.rowIndex, focus.column);
      const chosen = [];
      api.forEachNodeAfterFilterAndSort((node) => isChosen(node) && chosen.push(node));
      const { top, bottom } = api.getVerticalPixelRange();
      if (chosen.length && !chosen.some(({ rowTop }) => rowTop >= top && rowTop < bottom)) api.ensureNodeVisible(chosen[0], "top");
    });

  // A table is one stop for Tab: it is entered at its first heading, and left from anywhere but a cell being edited.
  document.addEventListener("focus", (event) => {
    if (!event.target.matches?.(".ag-root-wrapper .ag-tab-guard")) return;
    event.stopPropagation();
    event.target.closest(".ag-root-wrapper").querySelector(".ag-header-cell").focus();
  }, true);

  document.addEventListener("keydown", (event) => {
    const grid = event.key === "Tab" && !event.target.closest(".ag-cell-editor") && event.target.closest(".ag-root-wrapper");
    if (!grid) return;
    event.stopPropagation();
    Object.assign(grid.parentElement, { tabIndex: -1 }).focus({ preventScroll: true });
    grid.inert = true; // for as long as the browser looks for the next stop
    setTimeout(() => (grid.inert = false));
  }, true);

  document.addEventListener("click", ({ target }) => {
    const { exportTable: token, format, grid } = target.dataset;
    if (!token || app.isStale(target)) return;
    const rows = [];
    dash_ag_grid.getApi(grid).forEachNodeAfterFilterAndSort((node) => rows.push(Number(node.id)));
    app.downloadFromServer({ token, format, rows });
  });
})(window.renalmap);
