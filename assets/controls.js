// Between the controls of components/controls.py and the URL.
(function (app) {
  const PREVIEW_MILLISECONDS = 90;
  const frames = () => [...document.querySelectorAll("[data-setting]")];
  const describe = (frame) => ({ name: frame.dataset.setting, frame, ...JSON.parse(frame.dataset.control) });
  const asWords = (value) => [value ?? []].flat().map(String).filter((word) => word !== "");
  const sameWord = (a, b) => a === b || Number(a) === Number(b);
  const same = (a, b) => {
    const [first, second] = [asWords(a), asWords(b)];
    return first.length === second.length && first.every((word, index) => sameWord(word, second[index]));
  };
  const defaultOf = (control) =>
    control.defaults[control.name !== "preset" && app.query().preset === "paper" ? "paper" : "default"];
  const settingOf = (control) => (app.query()[control.unless] ? "" : (app.query()[control.name] ?? defaultOf(control)));

  const resetsOf = (control) => (control?.resets ?? []).map((name) => [name, null]);

  function toSetting(control, value) {
    if (control.stops) return control.stops[value];
    if (control.states) return control.states[Number(value)];
    return control.words ? asWords((value ?? "").split(/[\s,;]+/)) : value;
  }

  function toControl(control, setting) {
    if (control.stops) {
      const distances = control.stops.map((stop) => (same(stop, setting) ? -1 : Math.abs(stop - setting) || 1e18));
      return distances.indexOf(Math.min(...distances));
    }
    if (control.states) return same(setting, control.states[1]);
    if (control.words) return asWords(setting).join(" ");
    return control.many ? asWords(setting) : String(setting);
  }

  function showReadout(control, setting) {
    window.dash_clientside.set_props(`${control.name}-readout`, { children: String(setting) });
    control.frame.querySelector("[role=slider]")?.setAttribute("aria-valuetext", setting);
  }

  // The controls that fired, leaving out those that were only drawn or only caught up with the URL.
  function moved() {
    return window.dash_clientside.callback_context.triggered.flatMap(({ prop_id, value }) => {
      if (!prop_id.startsWith("{") || value === undefined) return [];
      const [name] = Object.values(JSON.parse(prop_id.slice(0, prop_id.lastIndexOf("."))));
      const frame = frames().find((candidate) => candidate.dataset.setting === name);
      if (!frame) return [];
      const control = describe(frame);
      return [{ control, setting: toSetting(control, value), isNew: !same(value, toControl(control, settingOf(control))) }];
    });
  }

  // Key presses on one slider are one step of the browser's history.
  let keyRun = null;
  document.addEventListener("keydown", ({ target }) => target.matches("[role=slider]") && (keyRun ??= Date.now()), true);
  for (const ending of ["focusout", "pointerdown"]) document.addEventListener(ending, () => (keyRun = null), true);

  app.controlChanged = () => {
    const changed = moved().filter(({ isNew }) => isNew);
    if (!changed.length) return;
    clearTimeout(pending);
    pending = null;
    const entries = changed.map(({ control, setting }) => {
      if (control.stops) showReadout(control, setting);
      const isDefault = control.name !== "cohort" && (same(setting, defaultOf(control)) || !asWords(setting).length);
      return [control.name, isDefault ? null : setting];
    });
    const resets = changed.flatMap(({ control }) => resetsOf(control));
    const movesOthers = resets.length || frames().some((frame) => describe(frame).unless === changed[0].control.name);
    const how = { fromControl: !movesOthers, fromSlider: Boolean(changed[0].control.stops), keyRun };
    app.change(Object.fromEntries([...resets, ...entries]), how);
  };

  // A menu drops a value that it does not list, so a gene or a score is listed once it is typed or set.
  function offer(name, words) {
    const id = { setting: name };
    const listed = window.dash_component_api.getLayout(id).props.options.filter(({ typed }) => !typed);
    const isListed = (word) => listed.some(({ value }) => value.toLowerCase() === word.toLowerCase());
    const added = [...new Set(asWords(words))].filter((word) => !isListed(word));
    const options = [...listed, ...added.map((word) => ({ value: word, label: word, typed: true }))];
    window.dash_clientside.set_props(id, { options });
  }

  app.offerTyped = () => {
    for (const { control, setting } of moved()) {
      if (control.lookup && setting) offer(control.name, [settingOf(control), setting.trim()]);
    }
  };

  let pending = null;
  let latest = {};
  app.sliderDragged = () => {
    for (const { control, setting } of moved()) {
      if (setting === undefined || !control.frame.matches(":active, :focus-within")) continue;
      showReadout(control, setting);
      latest = { [control.name]: String(setting) };
      pending ??= setTimeout(() => {
        pending = null;
        app.preview(latest);
      }, PREVIEW_MILLISECONDS);
    }
  };

  app.syncControls = () => {
    for (const control of frames().map(describe)) {
      const id = control.stops ? { slider: control.name } : { setting: control.name };
      if (control.lookup) offer(control.name, settingOf(control));
      window.dash_clientside.set_props(id, { value: toControl(control, settingOf(control)) });
      if (control.stops) showReadout(control, settingOf(control));
    }
  };

  // A click in a figure or table that chooses settings. The first one's control is brought into view.
  app.pick = (settings) => {
    const frame = frames().find((candidate) => candidate.dataset.setting === settings[0][0]);
    app.change(Object.fromEntries([...resetsOf(frame && describe(frame)), ...settings]));
    frame?.closest(".settings-bar, .panel")?.scrollIntoView({ behavior: "smooth", block: "nearest" });
  };

  document.addEventListener("click", ({ target }) => target.dataset.reset && app.change({ [target.dataset.reset]: null }));
})(window.renalmap);
