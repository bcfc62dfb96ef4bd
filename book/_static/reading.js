// On a phone, the contents drawer closes once a section is chosen.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a[href*='#']")) target.closest("dialog[open]")?.close();
});

// Search ranks the reference last, and quotes a page's prose and not its code.
if (typeof Search !== "undefined") {
  const reference = /guide\/(api|parameters)$/;
  Scorer.score = ([page, , , , score]) => score - 100 * reference.test(page);
  // A page opened as a file may not fetch another to quote from.
  DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = location.protocol !== "file:";
  const toText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(".cell_input, details.hide").forEach((code) => code.remove());
    return toText(page.documentElement.outerHTML, anchor);
  };
}
