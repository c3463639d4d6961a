// The URL is the dashboard's state. This file keeps it, the stores that callbacks read, and the controls in step.
window.dash_clientside = window.dash_clientside || {};
window.renalmap = window.dash_clientside.renalmap = window.renalmap || {};

(function (app) {
  const setStore = (id, data) => window.dash_clientside.set_props(id, { data });
  const nonce = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
  const HEAD_START_MILLISECONDS = 50;
  let drawn = {};
  let stored = null;
  let headStart = null;

  app.query = () => {
    const parameters = new URLSearchParams(location.search);
    const entry = (name) => {
      const values = parameters.getAll(name);
      return [name, values.length > 1 ? values : values[0]];
    };
    return Object.fromEntries([...parameters.keys()].map(entry));
  };

  function redraw(part) {
    setStore(`${part}-address`, { path: location.pathname, query: app.query(), nonce: nonce() });
  }

  // Brings everything into line with the address bar.
  function follow({ redraw: forceRedraw, fromSlider } = {}) {
    const query = app.query();
    const isNewPage = drawn.path !== location.pathname;
    if (forceRedraw || isNewPage || drawn.cohort !== query.cohort) {
      drawn = { path: location.pathname, cohort: query.cohort };
      redraw("page");
      redraw("sidebar");
      if (isNewPage) window.scrollTo(0, 0);
    }
    // A new page reads the stores as they are. Setting them would wake the old one as it goes.
    if (isNewPage && !forceRedraw && stored === location.search) return;
    stored = location.search;
    const stamped = { ...query, nonce: nonce() };
    setStore("dragged", stamped);
    // What follows a slider gets a head start, so that slower results do not compete with it for the cores.
    clearTimeout(headStart);
    if (fromSlider) headStart = setTimeout(() => setStore("query", stamped), HEAD_START_MILLISECONDS);
    else setStore("query", stamped);
  }

  // A null removes a setting. Another cohort has other classes and genes, so it starts from the defaults.
  app.change = (changes, how = {}) => {
    const old = app.query();
    const kept = "cohort" in changes && changes.cohort !== old.cohort ? { preset: old.preset } : old;
    const pairs = Object.entries({ ...kept, ...changes }).flatMap(([name, value]) =>
      [value ?? []].flat().map((item) => [name, item]),
    );
    const address = `${how.path || location.pathname}?${new URLSearchParams(pairs)}`;
    const step = how.keyRun && how.keyRun === history.state ? "replaceState" : "pushState";
    if (address !== location.pathname + location.search) history[step](how.keyRun, "", address);
    follow(how);
    if (!how.fromControl) app.syncControls();
  };

  app.preview = (changes) => setStore("dragged", { ...app.query(), ...changes });

  app.start = () => {
    setStore("viewer", nonce());
    app.addSearchBox();
    follow();
  };

  app.obey = (instruction) => {
    app.change(instruction.changes, instruction);
    if (!instruction.redraw) redraw("sidebar");
  };

  window.addEventListener("popstate", () => {
    follow();
    app.syncControls();
  });

  // Links to other pages keep the settings.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='/']:not([target], [download])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    app.change(Object.fromEntries(new URLSearchParams(link.search)), { path: link.pathname });
  });
})(window.renalmap);
