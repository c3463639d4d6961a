// Names for a screen reader, which Dash's controls cannot be given: that of the group around one, or its placeholder.
(function () {
  const CONTROLS = "button.dash-dropdown, [role=slider], .control :is(.form-control, .form-check-input)";

  function name(control) {
    control.dataset.named = "";
    const group = control.closest(".control[aria-label]");
    const help = group?.querySelector(":scope > small")?.textContent;
    if (help) control.setAttribute("aria-description", help);
    if (group) control.ariaLabel = group.ariaLabel;
    if (control.role === "slider") control.ariaValueText = group.querySelector("output").textContent;
    if (!control.matches(".dash-dropdown")) return;
    control.ariaLabel ??= window.dash_component_api.getLayout(control.id[0] === "{" ? JSON.parse(control.id) : control.id).props.placeholder;
    control.setAttribute("aria-labelledby", `${control.id} ${control.getAttribute("aria-labelledby")}`);
    control.tabIndex = 0; // in place of Dash's stand-in, which a screen reader cannot see
  }

  // An open menu holds real radio buttons or tick boxes, which Dash's roles would hide.
  function nameMenu(menu) {
    menu.ariaLabel = menu.closest(".dash-dropdown-wrapper")?.querySelector(".dash-dropdown").ariaLabel;
    for (const part of menu.querySelectorAll("[role=listbox], [aria-selected]")) part.role = part.ariaSelected = null;
  }

  function nameAll() {
    document.querySelectorAll(".dash-dropdown-content").forEach(nameMenu);
    document.querySelectorAll(`:is(${CONTROLS}):not([data-named])`).forEach(name);
    const title = [document.querySelector("#page h1")?.textContent, "RenalMap"].filter(Boolean).join(" · ");
    if (document.title !== title) document.title = title;
    for (const grid of document.getElementsByClassName("ag-root")) grid.ariaLabel = grid.closest(".panel").querySelector("h2")?.textContent;
  }

  new MutationObserver(nameAll).observe(document.body, { childList: true, subtree: true });
})();
