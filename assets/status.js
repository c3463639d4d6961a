// A page has one progress bar, however many of its sections are waiting. Its Cancel and Run act on them all.
(function () {
  const BUSY = "#page .section > .status:is(.running, .refining)";
  const CANCELLED = "#page .section > .status.cancelled";
  const all = (selector) => [...document.querySelectorAll(selector)];

  function showOne() {
    const statuses = [...all(BUSY), ...all(CANCELLED)];
    const first = statuses.find((status) => status.parentElement.offsetParent);
    statuses.forEach((status) => status.toggleAttribute("data-speaks", status === first));
  }
  new MutationObserver(showOne).observe(document.body, { subtree: true, childList: true, attributeFilter: ["class"] });

  document.addEventListener("click", ({ target }) => {
    for (const buttons of [`${BUSY} > .cancel`, `${CANCELLED} > .run`]) {
      if (target.matches(buttons) && target.closest("[data-speaks]")) all(buttons).forEach((button) => button !== target && button.click());
    }
  });
})();
