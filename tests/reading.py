"""Reads a folder of pages as a phone would, from file://, and notes what goes wrong."""

import re
from urllib.parse import unquote, urldefrag, urlparse
from urllib.request import url2pathname

NOISE = {
    "warning": r"\b[A-Z]\w*Warning\b|\bWARNING\b|Traceback \(most recent",
    "progress bar": r"\d+%\||\d(it/s|s/it)\b",
    "local path": r"(?<![\w./])/(home|root|tmp|work|Users|var|opt)/|site-packages|\b[A-Z]:\\\w",
}
SURVEY = """async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const isDrawn = (e) => e.querySelector("mjx-container svg :is(path, use)")
    && !e.querySelector("[data-mml-node=merror], [fill=red]");
  return {
    links: all("a[href]").map((a) => a.href),
    ids: all("[id]").map((e) => e.id),
    outputs: all(".cell_output, .numutils").map((e) => e.textContent),
    stderr: all(".cell_output .stderr").length,
    maths: all(".math").length,
    untypeset: all(".math").filter((e) => !isDrawn(e)).map((e) => e.textContent),
    undescribed: all("article img").filter((e) => /^$|[.](png|svg)$/.test(e.alt)).map((e) => e.src),
    excess: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  };
}"""


class Reader:
    """`faults` holds (kind, page, detail). The browser is offline, so no request leaves it."""

    def __init__(self, browser, folder, width=360):
        self.folder, self.faults, self.surveys, self.name = folder, [], {}, None
        self.context = browser.new_context(
            viewport={"width": width, "height": 640}, offline=True, reduced_motion="reduce"
        )
        self.context.set_default_timeout(120_000)  # A busy machine is no fault of the book's.
        self.page = self.context.new_page()
        self.page.on("request", self._requested)
        self.page.on("pageerror", lambda error: self.note("script error", error.message))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.context.close()

    def note(self, kind, detail):
        self.faults.append((kind, self.name, detail))

    def _path(self, address):
        """The file that an address names, if it is one of the folder's."""
        if address.startswith(self.folder.as_uri() + "/"):
            return self.folder / url2pathname(urlparse(address).path)
        return None

    def _requested(self, request):
        if request.url.startswith(("data:", "blob:")):
            return
        if (path := self._path(request.url)) is None:
            self.note("outside request", request.url)
        elif not path.is_file():
            self.note("missing file", request.url)

    def open(self, name):
        self.name = name
        self.page.goto((self.folder / f"{name}.html").as_uri())
        return self.page

    def read(self, names):
        for name in names:
            if (self.folder / f"{name}.html").exists():
                self._check(name, self.open(name).evaluate(SURVEY))
            else:
                self.faults.append(("missing page", name, None))
        for name, survey in self.surveys.items():
            for link in set(survey["links"]):
                if link.startswith("file:") and not self._resolves(link):
                    self.faults.append(("broken link", name, link))

    def _check(self, name, survey):
        self.surveys[name] = survey
        for formula in survey["untypeset"]:
            self.note("maths", formula)
        for image in survey["undescribed"]:
            self.note("no alternative text", image)
        if survey["excess"] > 0:
            self.note("scrolls sideways", survey["excess"])
        if survey["stderr"]:
            self.note("standard error", survey["stderr"])
        for kind, pattern in NOISE.items():
            for found in filter(None, (re.search(pattern, text) for text in survey["outputs"])):
                self.note(kind, found[0])

    def _resolves(self, link):
        address, anchor = urldefrag(link)
        path = self._path(address)
        if path is None or not path.is_file():
            return False
        target = self.surveys.get(path.relative_to(self.folder).with_suffix("").as_posix())
        return not anchor or (target is not None and unquote(anchor) in target["ids"])

    def fonts(self, selector):
        """For each match, how many glyphs the browser drew from each of the page's own fonts."""
        self.page.evaluate("document.body.offsetHeight, document.fonts.ready.then(() => {})")
        session = self.context.new_cdp_session(self.page)
        session.send("DOM.enable")
        session.send("CSS.enable")
        root = session.send("DOM.getDocument")["root"]["nodeId"]
        nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": selector})
        used = [
            session.send("CSS.getPlatformFontsForNode", {"nodeId": node})["fonts"]
            for node in nodes["nodeIds"]
        ]
        session.detach()
        return [
            {f["familyName"]: f["glyphCount"] for f in each if f["isCustomFont"]} for each in used
        ]
