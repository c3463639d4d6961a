"""Print the report that a browser has open, and measure its pages as the printer lays them out."""

import base64
import re

LETTER, A4 = (8.5, 11), (8.27, 11.69)  # inches
MARGINS = (16 + 18) / 25.4

_WATCH = """
const texts = (root, selector) => [...root.querySelectorAll(selector)].map((each) => each.textContent);
window.contents = (root) => ["tbody tr", ".figure figcaption", ".opening p"].map((each) => texts(root, each));
// The last sheet's prose runs over as many pages as it needs, so it is cut short for the count.
document.head.append(Object.assign(document.createElement("style"), {
  textContent: "@media print { #paper > :last-child { max-height: 5in; overflow: hidden } }",
}));
matchMedia("print").addEventListener("change", ({ matches }) => {
  if (!matches) return;
  const paper = document.getElementById("paper");
  const inches = (sheet) => (sheet.lastChild.getBoundingClientRect().bottom - sheet.getBoundingClientRect().top) / 96;
  window.printed = { heights: [...paper.children].map(inches), contents: contents(paper) };
});
return contents(document);
"""


def assert_prints_on_full_pages(driver):
    """A figure and its caption are one block of a sheet, so they part only if that sheet overflows its page."""
    on_screen = driver.execute_script(_WATCH)
    for width, height in (LETTER, A4):
        pdf = driver.execute_cdp_cmd("Page.printToPDF", {"paperWidth": width, "paperHeight": height})["data"]
        pages = len(re.findall(rb"/Type /Page\b", base64.b64decode(pdf)))
        printed = driver.execute_script("return printed")
        *cut, _ = (each / (height - MARGINS) for each in printed["heights"])
        assert len(cut) > 10
        assert 2 / 3 < min(cut) <= max(cut) <= 1
        assert pages == len(cut) + 1
        assert printed["contents"] == on_screen
    assert driver.execute_script("return contents(document)") == on_screen
