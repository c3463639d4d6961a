// Pages for print. A browser cannot float a figure to the next page, so one that does not fit leaves a hole.
// Here later text and tables move up to fill it, as in a journal. Pages are cut for Letter, which A4 holds too.
const PAGE = parseFloat(getComputedStyle(document.body).getPropertyValue("--page-height"));
const [SMALL_GAP, LARGE_GAP] = [0.22 * PAGE, 0.3 * PAGE];
const FEWEST_ROWS = 6; // of a table, on each side of a break
const MOST_SPACING = 30; // pixels that a short page adds between its blocks

const kindOf = (block) => ["figure", "table"].find((kind) => block.classList.contains(kind)) ?? "text";
const rowsOf = (block) => block.querySelector("tbody, dl, ul");

// The first of each kind, so that numbers stay in order. Nothing goes ahead of the text that cites it.
function candidates(blocks) {
  const upToText = blocks.slice(0, blocks.findIndex((block) => kindOf(block) === "text") + 1 || undefined);
  return upToText.filter((block) => block === upToText.find((each) => kindOf(each) === kindOf(block)));
}

// Returns what is left of the block for the next page: nothing, some rows or all of it.
function place(block, sheet) {
  const isFirst = !sheet.children.length;
  sheet.append(block);
  if (sheet.offsetHeight <= PAGE) return null;
  const rows = [...(rowsOf(block)?.children ?? [])];
  const fewest = isFirst || kindOf(block) === "text" ? 1 : FEWEST_ROWS;
  if (rows.length >= 2 * fewest) {
    const rest = block.cloneNode(true);
    let kept = rows.length;
    while (kept > fewest && (sheet.offsetHeight > PAGE || rows.length - kept < fewest)) rows[--kept].remove();
    if (sheet.offsetHeight <= PAGE) {
      [...rowsOf(rest).children].slice(0, kept).forEach((row) => row.remove());
      rest.classList.add("continued");
      return rest;
    }
    rowsOf(block).append(...rows);
  }
  if (isFirst) {
    block.style.zoom = PAGE / sheet.offsetHeight;
    return null;
  }
  block.remove();
  return block;
}

function fill(sheet, blocks) {
  for (let next = 0; next < candidates(blocks).length; ) {
    const block = candidates(blocks)[next];
    const gapWorthFilling = block.matches(".methods") ? LARGE_GAP : next || block.matches(".opening") ? SMALL_GAP : 0;
    if (blocks.every((each) => each.matches(".methods"))) return sheet.append(...blocks.splice(0)); // prose flows
    if (PAGE - sheet.offsetHeight < gapWorthFilling) break;
    const rest = place(block, sheet);
    next = rest === block ? next + 1 : 0;
    if (rest === block) continue;
    const position = blocks.indexOf(block);
    blocks.splice(position, 1);
    if (!rest) continue;
    // Text runs straight on, but the rest of a table waits behind a figure that it overtook.
    blocks.splice(kindOf(rest) === "text" ? 0 : position, 0, rest);
    break;
  }
  const later = [...sheet.children].slice(1);
  const spacing = Math.min((PAGE - sheet.offsetHeight) / later.length, MOST_SPACING);
  later.forEach((block, index) => (block.style.top = `${(index + 1) * spacing}px`));
}

// Returns a function that undoes it. Text is copied; a drawn figure cannot be, so it is borrowed.
function paginate() {
  const paper = Object.assign(document.createElement("div"), { id: "paper" });
  const borrowed = new Map();
  const blocks = [...document.querySelectorAll(".block, figure")].map((block) => {
    if (kindOf(block) !== "figure") return block.cloneNode(true);
    borrowed.set(block, Object.assign(document.createElement("figure"), { style: `height: ${block.offsetHeight}px` }));
    block.replaceWith(borrowed.get(block));
    return block;
  });
  document.body.prepend(paper);
  while (blocks.length) fill(paper.appendChild(document.createElement("div")), blocks);
  for (const link of paper.querySelectorAll("nav a[href^='#chapter']")) {
    link.dataset.page = [...paper.children].findIndex((sheet) => sheet.querySelector(link.hash)) + 1;
  }
  return () => {
    borrowed.forEach((gap, figure) => {
      figure.removeAttribute("style");
      gap.replaceWith(figure);
    });
    paper.remove();
  };
}

addEventListener("beforeprint", () => {
  if (!document.getElementById("paper")) addEventListener("afterprint", paginate(), { once: true });
  while (waiting.length) drawNext();
});
