// The search above a table: one name or phrase, with the closest rows first, or a list, in the order given.
(function (app) {
  const MOST_NAMED = 10;
  const MOST_ROWS_OF_A_NAME = 4;
  const searches = new WeakMap(); // by grid: what was typed, and what that found
  const indexes = new WeakMap();
  const split = (text, separators) => text.split(separators).map((part) => part.trim()).filter(Boolean);

  // The text of each row, and the rows that hold each cell and each word. Hidden columns give words alone.
  function indexOf(api) {
    if (indexes.has(api)) return indexes.get(api);
    const index = { texts: [], cells: new Map(), words: new Map() };
    const file = (under, key, id) => under.get(key)?.push(id) ?? under.set(key, [id]);
    const columns = api.getColumns().map(({ colDef }) => colDef).filter(({ type }) => type !== "numericColumn");
    api.forEachNode(({ id, data }) => {
      const cells = columns.map(({ field }) => String(data[field] ?? "").toLowerCase());
      cells.forEach((cell, at) => columns[at].hide || file(index.cells, cell, id));
      const text = `\n${cells.join("\n")}`;
      text.match(/[^\s,;|]+/g)?.forEach((word) => file(index.words, word, id));
      index.texts.push([id, text]);
    });
    return indexes.set(api, index).get(api);
  }

  // The rows that hold a term: as a cell, as a word, at the start of a cell, and anywhere.
  function holding({ texts, cells, words }, term, isName) {
    const exact = [cells.get(term) ?? [], words.get(term) ?? []];
    if (isName) return exact;
    const parts = term.split(/\s+/);
    const loose = texts.filter(([, text]) => parts.every((part) => text.includes(part)));
    return [...exact, ...[loose.filter(([, text]) => text.includes(`\n${term}`)), loose].map((rows) => rows.map(([id]) => id))];
  }

  // A rank for each row that is found. Those of a list are all under 1.
  function find(index, typed) {
    const isCell = (text) => index.cells.has(text.toLowerCase());
    // "KIT CA9" is a list, where a study and a class, which many rows have, narrow the search.
    const isName = (word) => index.cells.get(word.toLowerCase())?.length <= MOST_ROWS_OF_A_NAME;
    const spaced = (text) => (!isCell(text) && text.split(/\s+/).filter(isName).length > 1 ? text.split(/\s+/) : [text]);
    const terms = isCell(typed) ? [typed] : split(typed.replace(/"/g, ""), /[,;\t]/).flatMap(spaced);
    const ranks = new Map();
    const rank = (ids, place) => ids.forEach((id) => ranks.has(id) || ranks.set(id, place));
    if (terms.length === 1) {
      holding(index, terms[0].toLowerCase()).forEach(rank);
      return { ranks, missing: [] };
    }
    // In a list of names, one that is absent must be reported, and not matched to a longer one.
    const areNames = terms.some(isCell);
    const missing = terms.filter((term, at) => {
      const closest = holding(index, term.toLowerCase(), areNames);
      const ids = areNames ? (closest.find((ids) => ids.length) ?? []) : closest.flat();
      rank(ids, at / terms.length);
      return !ids.length;
    });
    return { ranks, missing };
  }

  function search(api, typed) {
    const isOn = /[^\s,;]/.test(typed);
    searches.set(api, { typed, ...(isOn && find(indexOf(api), typed.trim())) });
    const { ranks } = searches.get(api);
    // Under a sorted column, only an exact match goes ahead of the rest.
    function closestFirst({ nodes }) {
      const isSorted = api.getColumnState().some(({ sort }) => sort);
      const place = ({ id }) => (isSorted ? Number(ranks.get(id) >= 1) : ranks.get(id));
      if (isOn) nodes.sort((a, b) => place(a) - place(b));
    }
    api.updateGridOptions({ isExternalFilterPresent: () => isOn, doesExternalFilterPass: ({ id }) => ranks.has(id), postSortRows: closestFirst });
    api.onFilterChanged();
  }

  app.searchAgain = ({ api }) => {
    indexes.delete(api);
    if (searches.has(api)) search(api, searches.get(api).typed);
  };

  app.countRows = ({ api }, id) => {
    const { missing = [] } = searches.get(api) ?? {};
    const [shown, all] = [api.getDisplayedRowCount(), api.getGridOption("rowData").length].map((count) => count.toLocaleString("en"));
    const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more` : "";
    const absent = missing.length ? `. Not found: ${missing.slice(0, MOST_NAMED).join(", ")}${more}` : "";
    window.dash_clientside.set_props(`${id}-count`, { children: api.isAnyFilterPresent() ? `${shown} of ${all} rows${absent}` : "" });
  };

  document.addEventListener("input", async ({ target }) => {
    if (!target.closest(".table-search")) return;
    const api = await app.tableApi(target.name);
    search(api, target.value);
    if (api.getDisplayedRowCount()) api.ensureIndexVisible(0);
  });

  // A box of one line would lose the ends of a pasted column's cells.
  document.addEventListener("paste", (event) => {
    const box = event.target.closest?.(".table-search input");
    if (!box) return;
    event.preventDefault();
    box.setRangeText(split(event.clipboardData.getData("text"), /[\r\n\t]/).join(", "), box.selectionStart, box.selectionEnd, "end");
    box.dispatchEvent(new Event("input", { bubbles: true }));
  });
})(window.renalmap);
