// Drop zones. dcc.Upload ignores an oversized file, and the same file picked twice, without a word.
(function (app) {
  const LARGEST_MEGABYTES = 200;

  async function send(file) {
    const response = await fetch("/upload", { method: "POST", body: file });
    if (!response.ok) throw new Error(response.statusText);
    return { name: file.name, token: await response.text() };
  }

  const megabytesOf = (files) => files.reduce((sum, file) => sum + file.size, 0) / 2 ** 20;
  const overLimit = (files) => `is ${Math.ceil(megabytesOf(files))} MB, and the browser takes up to ${LARGEST_MEGABYTES} MB`;

  // The files of an import make one cohort, so either all arrive or none.
  async function sendAll(files) {
    const refuse = (message) => app.showNotice({ message, isProblem: true });
    if (megabytesOf(files) > LARGEST_MEGABYTES) {
      return refuse(`That ${overLimit(files)}. Use the command line instead: renalmap import, or renalmap classify.`);
    }
    return Promise.all(files.map(send)).catch(() => refuse("The upload failed. Drop files, not folders, and try again."));
  }

  // New samples are independent, so a file that does not arrive has a `problem` in place of its token.
  function sendEach(files) {
    let room = LARGEST_MEGABYTES;
    const attempt = (file) => {
      const failed = (why) => ({ name: file.name, problem: `${file.name} ${why}` });
      const size = megabytesOf([file]);
      if (size > LARGEST_MEGABYTES) return failed(`${overLimit([file])}. A sample's table of genes is far smaller: drop that.`);
      if (size > room) return failed(`would take this drop over ${LARGEST_MEGABYTES} MB. Drop it separately.`);
      room -= size;
      return send(file).catch(() => failed("did not arrive. If it is a folder, drop the files in it; else try again."));
    };
    return Promise.all(files.map(attempt));
  }

  async function receive(files, holder) {
    if (!files.length) return;
    const zone = holder.closest(".drop-zone");
    const sending = (holder.sending = zone.closest(".takes-any-drop") ? sendEach(files) : sendAll(files));
    zone.classList.add("sending");
    const data = await sending;
    if (holder.sending !== sending) return; // a later drop has overtaken this one
    if (data) window.dash_clientside.set_props(holder.dataset.store, { data });
    zone.classList.remove("sending");
  }

  // A page may have one zone that takes what is dropped beside any zone, which the browser would otherwise open.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      const holder = document.querySelector(".takes-any-drop .drop-input");
      if (!holder || !event.dataTransfer.types.includes("Files")) return;
      const isBeside = !event.target.closest(".drop-input");
      document.body.classList.toggle("dropping", isBeside && (name === "dragover" || Boolean(event.relatedTarget)));
      if (!isBeside) return;
      event.preventDefault();
      if (name !== "drop") return;
      receive([...event.dataTransfer.files], holder);
      window.scrollTo(0, 0);
    });
  }

  function addInput(holder) {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, title: "" });
    input.setAttribute("aria-label", holder.dataset.prompt);
    input.addEventListener("change", () => {
      receive([...input.files], holder);
      input.value = "";
    });
    for (const name of ["dragenter", "dragleave", "drop"]) {
      input.addEventListener(name, () => holder.parentElement.classList.toggle("over", name === "dragenter"));
    }
    holder.append(input);
  }

  new MutationObserver(() => document.querySelectorAll(".drop-input:empty").forEach(addInput)).observe(
    document.body,
    { childList: true, subtree: true },
  );
})(window.renalmap);
