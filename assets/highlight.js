// The samples that the viewer has selected, marked in every figure and table of every page with no call to the server.
// (In code they are "highlighted", because `Selection` is the settings that filter a cohort.)
//
// A view joins in by what it holds, and then a click, the lasso and the keyboard work on it:
//   points or bars   meta={"samples": True} and `ids` on the trace, as `sample_traces` gives
//   a whole trace    meta={"members": [names]}: a curve, or a shape that is filled "toself", as a ribbon is
//   pooled bars      meta={"parts": [[names], ...]}, a list for each bar or point
//   a heatmap        `annotation_bars`, whose meta={"columns": [[names], ...]} says what stands along the x axis
//   a table          a column named `sample`, or a hidden one named `members` with a name on each line
//   a button         data-samples, with a name on each line
// A script calls `renalmap.highlight(names)`, and a callback reads the store "highlighted".
(function (app) {
  const MOST_RINGED = 60;
  const MOST_FRAMED = 12;
  const BAND_PIXELS = 3;
  const REST_MILLISECONDS = 60;
  const setProps = (id, props) => window.dash_clientside.set_props(id, props);
  const plots = () => document.querySelectorAll(".js-plotly-plot");
  const isChosen = (name) => app.highlighted.has(name);
  const adds = (event) => Boolean(event?.shiftKey || event?.ctrlKey || event?.metaKey);
  let cohort = { name: null, samples: new Set() };
  app.highlighted = new Set();

  app.highlight = (names) => {
    app.highlighted = new Set(names.filter((name) => cohort.samples.has(name)));
    const samples = [...app.highlighted];
    sessionStorage.highlighted = JSON.stringify({ cohort: cohort.name, samples });
    setProps("highlighted", { data: samples });
    const count = samples.length === 1 ? samples[0] : `${samples.length.toLocaleString("en")} samples`;
    setProps("highlight-count", { children: `${count} selected` });
    setProps("highlight-bar", { hidden: !samples.length });
    plots().forEach(mark);
    app.markRows();
    askForReview();
    document.getElementById("review").scrollTop = 0;
  };

  // With Shift or Ctrl, the names join those selected, or leave them if all are there.
  app.choose = (names, event) => {
    if (!names.some((name) => cohort.samples.has(name))) return;
    if (event && !app.highlighted.size) setTimeout(keepInView, REST_MILLISECONDS, event);
    if (!adds(event)) return app.highlight(names);
    const held = [...app.highlighted];
    app.highlight(names.every(isChosen) ? held.filter((name) => !names.includes(name)) : [...held, ...names]);
  };

  // A selection outlasts a reload, but not a change of cohort.
  app.knowSamples = ({ name, samples }) => {
    const before = JSON.parse(sessionStorage.highlighted ?? "{}");
    cohort = { name, samples: new Set(samples) };
    document.getElementById("sample-names").replaceChildren(...samples.map((sample) => new Option(sample)));
    app.highlight(before.cohort === name ? before.samples : []);
  };

  // The panel under the page. It asks the server only while it is open, and only once the keys come to rest.

  const isOpen = () => document.getElementById("highlight-fold").ariaExpanded === "true";
  let resting = null;

  function askForReview() {
    const isWanted = document.documentElement.classList.toggle("reviewing", app.highlighted.size > 0 && isOpen());
    clearTimeout(resting);
    resting = setTimeout(() => {
      const query = app.query();
      if (!isWanted || query.cohort !== cohort.name) return;
      setProps("review-query", { data: { ...query, names: [...app.highlighted].sort(), nonce: performance.now() } });
    }, REST_MILLISECONDS);
  }

  app.review = () => {
    const hasNewVotes = window.dash_clientside.callback_context.triggered.some(({ prop_id }) => prop_id.includes("-shown"));
    if (hasNewVotes) setProps("review-shown", { data: null });
    askForReview();
  };

  function fold(button) {
    button.ariaExpanded = String(!isOpen());
    askForReview();
  }

  // What was clicked must not end up behind the panel that the click opens.
  function keepInView({ clientY }) {
    const top = innerHeight - document.getElementById("highlight-bar").offsetHeight;
    const hidden = (clientY ?? document.activeElement.getBoundingClientRect().bottom) + 40 - top;
    if (hidden > 20) scrollBy({ top: hidden });
  }

  // Figures

  const columnsOf = (plot) => plot._fullData?.find((trace) => trace.meta?.columns)?.meta.columns ?? [];
  const pixels = (axis, value) => axis._offset + axis.d2p(value);
  const shown = (plot) => (plot._fullData ?? []).filter((trace) => trace.visible === true);
  const hasSamples = (plot) => shown(plot).some(({ meta }) => meta?.samples || meta?.members || meta?.parts);

  app.axesOf = (plot, trace) => [trace.xaxis, trace.yaxis].map((id) => plot._fullLayout[id.replace(/^./, "$&axis")]);

  function placesOf(plot, trace) {
    const [across, up] = app.axesOf(plot, trace);
    return Array.from(trace.x, (x, at) => [pixels(across, x), pixels(up, trace.y[at])]);
  }

  // Straight on the drawing: Plotly's own way redraws the whole figure, which takes a second for a page.
  function mark(plot) {
    plot.querySelector(".highlights")?.remove();
    if (!hasSamples(plot)) return;
    for (const trace of plot.querySelectorAll(".cartesianlayer .trace")) {
      const { meta } = trace.__data__[0].trace;
      const isOut = ({ id, i }) => (meta?.parts ? !meta.parts[i].some(isChosen) : Boolean(meta?.samples) && !isChosen(id));
      trace.querySelectorAll(".point").forEach((point) => point.classList.toggle("dimmed", app.highlighted.size > 0 && isOut(point.__data__)));
    }
    drawOver(plot);
  }

  // Over the figure, so that no selected sample is hidden. It is no part of the figure, and so of no export.
  function drawOver(plot) {
    const { xaxis, _size: area } = plot._fullLayout;
    const outlines = { ring: [], band: [], curve: [], column: [], frame: [] };
    for (const trace of shown(plot).filter(({ type }) => type === "scatter")) {
      const places = () => placesOf(plot, trace);
      if (trace.meta?.samples && app.highlighted.size <= MOST_RINGED) {
        const radius = trace.marker.size / 2 + 2;
        const ring = ([x, y]) => `M${x - radius},${y}a${radius},${radius} 0 1 0 0,-0.01Z`;
        outlines.ring.push(...places().filter((_, at) => isChosen(trace.ids[at])).map(ring));
      }
      const share = trace.meta?.members?.filter(isChosen).length / trace.meta?.members?.length;
      if (share && trace.fill === "toself") outlines.band.push(band(places(), share));
      else if (share) outlines.curve.push(line(places(), trace.line?.shape));
    }
    const columns = columnsOf(plot).flat().map((name) => Number(isChosen(name))).join("");
    for (const { index, 0: run } of columns.matchAll(/1+/g)) {
      const [left, right] = [pixels(xaxis, index), pixels(xaxis, index + run.length)];
      const box = (height) => `M${left},${area.t + area.h}H${Math.max(right, left + 2)}v${-height}H${left}Z`;
      outlines.column.push(box(9));
      if (app.highlighted.size <= MOST_FRAMED) outlines.frame.push(box(area.h));
    }

    const svg = (tag, attributes) => {
      const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
      Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
      return element;
    };
    const viewBox = [area.l, area.t, area.w, area.h].join(" ");
    const sheet = svg("svg", { class: "highlights", x: area.l, y: area.t, width: area.w, height: area.h, viewBox });
    sheet.append(...Object.entries(outlines).flatMap(([kind, parts]) => (parts.length ? svg("path", { class: kind, d: parts.join("") }) : [])));
    plot.querySelector(".infolayer")?.before(sheet);
  }

  const line = (places, shape) => `M${places[0]}${places.map(([x, y]) => (shape === "hv" ? `H${x}V${y}` : `L${x},${y}`)).join("")}`;

  // The upper part of a shape that runs out along its top and back along its bottom.
  function band(places, share) {
    const top = places.slice(0, places.length / 2);
    const below = top.map(([x, y], at) => [x, y + Math.max(share * (places.at(-1 - at)[1] - y), BAND_PIXELS)]);
    return `${line([...top, ...below.reverse()])}Z`;
  }

  function clicked(plot, point, event) {
    const { meta } = point.data;
    if (meta?.members || meta?.parts) return meta.members ?? meta.parts[point.pointNumber];
    const { xaxis } = plot._fullLayout;
    let place = xaxis.p2d(event.clientX - plot.getBoundingClientRect().left - xaxis._offset);
    return columnsOf(plot).find((names) => (place -= names.length) < 0) ?? (meta?.samples ? [point.id] : []);
  }

  // What the arrow keys step through: columns, whole traces, or points from left to right.
  function stops(plot) {
    if (columnsOf(plot).length) return columnsOf(plot);
    const wholes = shown(plot).flatMap((trace) => (trace.meta?.members ? [trace.meta.members] : (trace.meta?.parts ?? [])));
    const points = shown(plot).flatMap((trace) => (trace.meta?.samples ? trace.ids.map((id, at) => [trace.x[at], id]) : []));
    return [...wholes.filter((names) => names.length), ...points.sort(([a], [b]) => a - b).map(([, id]) => [id])];
  }

  function step(plot, move, event) {
    const all = stops(plot);
    const from = all[plot.stop]?.every(isChosen) ? plot.stop : all.findIndex((names) => names.every(isChosen));
    plot.stop = from < 0 && move < 0 ? all.length - 1 : (from + move + all.length) % all.length;
    app.highlight([...(adds(event) ? app.highlighted : []), ...all[plot.stop]]);
  }

  const dotTraces = (plot) => shown(plot).filter(({ type, meta }) => type === "scatter" && meta?.samples);

  // The keyboard's lasso. It takes in the point nearest to those selected, and so fills a cluster before it leaves it.
  function grow(plot, count) {
    const names = [...app.highlighted];
    if (count < 0) return app.highlight(names.slice(0, Math.max(1, names.length + count)));
    const dots = dotTraces(plot).flatMap((trace) => placesOf(plot, trace).map(([x, y], at) => ({ id: trace.ids[at], x, y })));
    for (const taken = new Set(names); count > 0; count--) {
      const inside = dots.filter(({ id }) => taken.has(id));
      const gap = ({ x, y }) => Math.min(...inside.map((dot) => (dot.x - x) ** 2 + (dot.y - y) ** 2));
      const [nearest] = dots.filter(({ id }) => !taken.has(id)).map((dot) => [gap(dot), dot.id]).sort(([a], [b]) => a - b);
      if (nearest) names.push(nearest[1]);
      taken.add(names.at(-1));
    }
    app.highlight(names);
  }

  app.selectingKeys = (plot) => hasSamples(plot) && `← → select, and Shift adds.${dotTraces(plot).length ? " ↑ ↓ grow and shrink the selection." : ""}`;

  // Whether the key was one of those.
  app.selectByKey = (plot, event) => {
    const move = hasSamples(plot) && { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    const growth = dotTraces(plot).length && { ArrowUp: 1, ArrowDown: -1, PageUp: 10, PageDown: -10 }[event.key];
    if (move) step(plot, move, event);
    if (growth) grow(plot, growth);
    return move || growth;
  };

  app.joinHighlight = (plot) => {
    plot.on("plotly_afterplot", () => mark(plot));
    plot.on("plotly_deselect", () => app.highlight([]));
    plot.on("plotly_click", ({ points: [point], event }) => {
      plot.focus({ preventScroll: true, focusVisible: false });
      app.choose(clicked(plot, point, event), event);
    });
    plot.on("plotly_selected", async (selection) => {
      if (!selection?.lassoPoints && !selection?.range) return;
      const names = selection.points.filter((point) => point.data.meta?.samples).map((point) => point.id);
      // An outline left in place would select whatever moves under it next.
      await Plotly.update(plot, { selectedpoints: null }, { selections: [] });
      app.highlight(names);
    });
    mark(plot);
  };

  // The search by name: a whole name, or any number of parts of names.

  function search(box, event) {
    const names = [...cohort.samples];
    const called = (word) => names.filter((name) => name.toLowerCase() === word.toLowerCase());
    const holding = (word) => names.filter((name) => name.toLowerCase().includes(word.toLowerCase()));
    const matches = (word) => (cohort.samples.has(word) ? [word] : called(word).length ? called(word) : holding(word));
    const typed = box.value.trim();
    if (!typed) return;
    const words = matches(typed).length ? [typed] : typed.split(/[\s,;]+/).filter(Boolean);
    const unknown = words.filter((word) => !matches(word).length);
    app.choose(words.flatMap(matches), event);
    if (unknown.length) app.showNotice({ message: `No sample of ${cohort.name} has “${unknown.join("” or “")}” in its name.`, isProblem: true });
    else box.value = "";
  }

  document.addEventListener("input", (event) => {
    const isFromList = (event.inputType ?? "insertReplacementText") === "insertReplacementText";
    if (event.target.id === "sample-search" && isFromList) search(event.target);
  });

  // Capturing, so as to see a menu or a dialog that this very key is about to close.
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    const isTyping = target.matches("input:not([type=checkbox]), textarea, select") && !(target.id === "sample-search" && !target.value);
    if (key === "Enter" && target.id === "sample-search") search(target, event);
    if (key === "Escape" && !isTyping && !document.querySelector(".clean, .modal.show, .dash-dropdown-content, .ag-popup-child")) app.highlight([]);
    const wanted = { "/": "sample-search", ".": "highlight-fold" }[key];
    if (wanted && !isTyping && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      document.getElementById(wanted).focus();
    }
  }, true);

  document.addEventListener("click", (event) => {
    if (event.target.id === "highlight-clear") app.highlight([]);
    if (event.target.id === "highlight-fold") fold(event.target);
    const { samples } = event.target.closest("[data-samples]")?.dataset ?? {};
    if (samples) app.choose(samples.split("\n"), event);
  });

  // Dash has no input without state of its own, which would put back the text that a search clears.
  app.addSearchBox = () => {
    const box = Object.assign(document.createElement("input"), {
      id: "sample-search",
      className: "form-control",
      placeholder: "Find samples  ( / )",
      title: "Type a name, or parts of several, and press Enter",
      ariaLabel: "Find samples",
      autocomplete: "off",
    });
    box.setAttribute("list", "sample-names");
    document.getElementById("sample-finder").replaceChildren(box, Object.assign(document.createElement("datalist"), { id: "sample-names" }));
  };
})(window.renalmap);
