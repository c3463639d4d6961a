// Around the pages: notices, copying, saving files, the clean view, and riding out a restart of the server.
(function (app) {
  const RETRY_MILLISECONDS = 1500;

  const clearNotice = () => document.querySelector(".notice")?.remove();

  app.showNotice = ({ message, isProblem }) => {
    clearNotice();
    const notice = Object.assign(document.createElement("div"), {
      className: isProblem ? "notice problem" : "notice",
      textContent: message,
      role: isProblem ? "alert" : "status",
      title: "Click to dismiss",
      onclick: clearNotice,
    });
    document.body.append(notice);
    setTimeout(() => notice.remove(), isProblem ? 20000 : 5000);
  };

  app.copy = async (text, what) => {
    // Browsers offer the clipboard only on loopback and HTTPS.
    if (!navigator.clipboard) return window.prompt(`Copy the ${what}:`, text);
    await navigator.clipboard.writeText(text);
    app.showNotice({ message: `Copied the ${what}.` });
  };

  app.save = (blob, name) => {
    const href = URL.createObjectURL(blob);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };

  app.downloadFromServer = async (wanted) => {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch("/export", { method: "POST", headers, body: JSON.stringify(wanted) });
    if (response.ok) app.save(await response.blob(), decodeURIComponent(response.headers.get("File-Name")));
    else app.showNotice({ message: await response.text(), isProblem: true });
  };

  function setCleanView(isClean) {
    if (isClean === document.body.classList.contains("clean")) return;
    document.body.classList.toggle("clean", isClean);
    window.dash_clientside.set_props("clean-view", { children: isClean ? "Leave clean view (Esc)" : "Clean view" });
    window.dispatchEvent(new Event("resize"));
  }

  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    setCleanView(false);
    clearNotice();
  });
  document.addEventListener("click", ({ target }) => {
    if (target.id === "clean-view") setCleanView(!document.body.classList.contains("clean"));
    if (target.closest(".copy-link")) app.copy(location.href, "link");
    if (target.closest(".command")) app.copy(target.closest(".command").textContent, "command");
  });

  // Dash gives up on a callback whose request fails, which would leave a progress bar standing for ever.
  const plainFetch = window.fetch;
  window.fetch = async (address, options) => {
    if (!String(address).includes("_dash-update-component")) return plainFetch(address, options);
    for (let attempt = 0; ; attempt++) {
      try {
        const response = await plainFetch(address, options);
        if (attempt) clearNotice();
        return response;
      } catch (error) {
        if (error.name === "AbortError") throw error;
        app.showNotice({ message: "RenalMap is not answering. This page carries on once it is started again.", isProblem: true });
        await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
      }
    }
  };
})(window.renalmap);
