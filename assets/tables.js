// What the tables of components/cards.py do in the browser.
(function (app) {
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

  window.dashAgGridFunctions = {
    ...window.dashAgGridFunctions,
    formatNumber(value, decimals) {
      // New rows meet the old columns for a moment, so text can arrive here too.
      if (typeof value !== "number") return "";
      if (value !== 0 && Math.abs(value) < 0.001 && decimals === 3) return value.toExponential(1);
      return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
    },
    formatPercent: (value) => (typeof value === "number" ? `${(100 * value).toFixed(1)}%` : ""),
    isHighlighted: (params) => (params.node.isMarked = isHighlighted(params)),
    rowClicked,
    keyPressed: (params) => params.event.key === "Enter" && rowClicked(params),
  };

  // A table that shows none of the selected rows scrolls to the first.
  app.markRows = () =>
    document.querySelectorAll("[data-format=tsv][data-grid]").forEach(async (button) => {
      const api = await dash_ag_grid.getApiAsync(button.dataset.grid);
      const isChosen = ({ data }) => isHighlighted({ api, data });
      const focus = button.closest(".panel").querySelector(".ag-cell:focus") && api.getFocusedCell();
      api.redrawRows({ rowNodes: api.getRenderedNodes().filter((node) => node.isMarked !== isChosen(node)) });
      if (focus) return api.setFocusedCell(focus.rowIndex, focus.column);
      const chosen = [];
      api.forEachNodeAfterFilterAndSort((node) => isChosen(node) && chosen.push(node));
      const { top, bottom } = api.getVerticalPixelRange();
      if (chosen.length && !chosen.some(({ rowTop }) => rowTop >= top && rowTop < bottom)) api.ensureNodeVisible(chosen[0], "top");
    });

  document.addEventListener("input", ({ target }) => {
    if (target.closest(".table-search")) dash_ag_grid.getApi(target.name).setGridOption("quickFilterText", target.value);
  });

  document.addEventListener("click", ({ target }) => {
    const { exportTable: token, format, grid } = target.dataset;
    if (!token || app.isStale(target)) return;
    const rows = [];
    dash_ag_grid.getApi(grid).forEachNodeAfterFilterAndSort((node) => rows.push(Number(node.id)));
    app.downloadFromServer({ token, format, rows });
  });
})(window.renalmap);
