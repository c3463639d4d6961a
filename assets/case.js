// The New sample page. What it remembers is in this script's memory alone: not in the address, storage or server.
(function () {
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const kept = new Map(); // by Dash's "id.property"
  const caseNumbers = new Map(); // by drop and row
  let shown = null;

  // A rule on the row's id holds through any sort, search or scroll, for which the grid draws its rows anew.
  const highlight = document.head.appendChild(document.createElement("style"));

  function withCaseNumber(report) {
    const number = caseNumbers.get(shown)?.trim();
    if (!number) return report.content;
    const page = new DOMParser().parseFromString(report.content, "text/html");
    page.querySelector("h1").prepend(`Case ${number}: `);
    return `<!doctype html>\n${page.documentElement.outerHTML}`;
  }

  function scrollListTo(row) {
    const grid = document.querySelector("#case-calls .ag-row") && dash_ag_grid.getApi("case-calls");
    const node = grid?.getRowNode(String(row));
    if (node?.displayed) grid.ensureNodeVisible(node);
  }

  // The pointer and the arrow keys both move the focus.
  document.addEventListener("focusin", ({ target }) => {
    const row = target.closest("#case-calls [row-id]")?.getAttribute("row-id");
    if (row && Number(row) !== kept.get("case-row.data")) setProps("case-row", { data: Number(row) });
  });

  document.addEventListener("input", ({ target }) => {
    if (target.id === "case-number") caseNumbers.set(shown, target.value);
  });

  const newSample = {
    keep() {
      for (const { prop_id, value } of window.dash_clientside.callback_context.triggered) kept.set(prop_id, value);
    },
    restore() {
      for (const [target, value] of [...kept]) {
        const [id, property] = target.split(".");
        setProps(id, { [property]: value });
      }
      return true;
    },
    // The highlight and the case number come with the answer, so that they cannot be another patient's.
    markShown(report) {
      shown = report && JSON.stringify([kept.get("case-source.data"), report.row]);
      highlight.textContent = report ? `#case-calls [row-id="${report.row}"] { background: var(--accent-wash); font-weight: 600; }` : "";
      setProps("case-number", { value: caseNumbers.get(shown) ?? "" });
      if (report && !document.activeElement.closest("#case-calls")) scrollListTo(report.row);
    },
    // From a hidden frame, so that the report never has an address.
    printReport(clicks, report) {
      if (!clicks || !report) return;
      document.querySelector("#case-print-frame")?.remove();
      const frame = Object.assign(document.createElement("iframe"), { id: "case-print-frame", srcdoc: withCaseNumber(report) });
      frame.addEventListener("load", () => frame.contentWindow.print());
      document.querySelector("#case-results").append(frame);
    },
    saveReport(clicks, report) {
      if (!clicks || !report) return window.dash_clientside.no_update;
      return { content: withCaseNumber(report), filename: report.filename, type: "text/html" };
    },
  };
  window.dash_clientside = { ...window.dash_clientside, newSample };
})();
