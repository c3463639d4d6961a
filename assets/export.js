// The export dialog. The browser draws the image and the server finishes it (dashboard/web/exports.py).
(function (app) {
  let printed = null;
  let command = "";
  const text = (id) => document.getElementById(id).textContent;

  function draw(format) {
    const { width, height } = printed.figure.layout;
    const scale = format === "png" ? printed.png_scale : 1;
    return Plotly.toImage(structuredClone(printed.figure), { format, width, height, scale, imageDataOnly: true });
  }

  const toBase64 = (svg) => btoa(Array.from(new TextEncoder().encode(svg), (byte) => String.fromCharCode(byte)).join(""));

  async function showPreview(next) {
    printed = next;
    const svg = await draw("svg");
    if (printed !== next) return;
    const { set_props } = window.dash_clientside;
    set_props("export-preview", { src: `data:image/svg+xml;base64,${toBase64(svg)}`, style: { width: `${next.width_mm}mm` } });
    set_props("export-size", { children: `${next.width_mm} × ${Math.round(next.height_mm)} mm, with 7 pt type` });
    set_props("export-warning", { children: next.warning });
  }
  app.showPreview = (next) => void showPreview(next);

  async function save(format) {
    const drawn = { svg: async () => toBase64(await draw("svg")), png: () => draw("png") }[format];
    const wanted = { token: printed.token, view: printed.view, options: printed.options, format, drawn: await drawn?.() };
    await app.downloadFromServer(wanted);
  }

  // What the viewer has hidden, and each axis that they may have zoomed.
  function viewOf(plot) {
    const { _fullData: traces = [], _fullLayout: layout = {} } = plot ?? {};
    const axes = Object.entries(layout).filter(([name, axis]) => /^[xy]axis\d*$/.test(name) && !axis.autorange);
    return {
      hidden: traces.filter(({ visible }) => visible === "legendonly").map(({ index }) => index),
      ranges: Object.fromEntries(axes.map(([name, { range }]) => [name, range])),
    };
  }

  function copy(what) {
    if (what === "command" && !command) return app.showNotice({ message: "This figure is made on this page only." });
    const texts = { caption: text("export-caption"), link: location.href, command: `${command} --figures svg ${printed.flags}` };
    app.copy(texts[what].trim(), what);
  }

  document.addEventListener("click", async ({ target }) => {
    const { exportFigure: token, save: format, copy: what } = target.dataset;
    if (token && !app.isStale(target)) {
      printed = null;
      // Where several sections share a command, it stands at the foot of the page.
      const shown = target.closest(".section")?.querySelector(".command") ?? [...document.querySelectorAll("#page .command")].at(-1);
      command = shown?.textContent ?? "";
      window.dash_clientside.set_props("export-preview", { style: { visibility: "hidden" } });
      window.dash_clientside.set_props("export-token", { data: { token, view: viewOf(target.closest(".panel").querySelector(".js-plotly-plot")), opened: Date.now() } });
    }
    if (what && printed) copy(what);
    if (format && printed) {
      target.disabled = true;
      await save(format).finally(() => Object.assign(target, { disabled: false }).focus());
    }
  });

  // The stylesheet decides when a result is out of date; this holds the keyboard to the same rule.
  app.isStale = (button) => getComputedStyle(button).pointerEvents === "none";
})(window.renalmap);
