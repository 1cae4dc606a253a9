"""verify.html, used as a reviewer uses it."""

import base64
import json

from .programs import BUILD

VERIFIER = (BUILD / "verify.html").as_uri()

DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, file] of Object.entries(files))
    dataTransfer.items.add(new File([Uint8Array.from(atob(file), (c) => c.charCodeAt(0))], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""

CARDS = """(async () => {
  while (document.querySelector("[aria-busy=true]")) await new Promise((done) => setTimeout(done, 5));
  const texts = (card, selector) => [...card.querySelectorAll(selector)].map((each) => each.textContent);
  return [...document.querySelectorAll("#report .card")].map((card) => ({
    name: texts(card, ".eyebrow")[0],
    heading: texts(card, ".verdict")[0],
    result: card.querySelector(".verdict").dataset.result,
    green: card.querySelector(".verdict.holds") !== null,
    faults: texts(card, "li.fault b"),
    findings: texts(card, "li.finding:not(.caveat) b"),
    ticks: texts(card, "li.checked b"),
    text: card.textContent,
  }));
})()"""


def as_bytes(file):
    text = json.dumps(file) if isinstance(file, dict) else file
    return text.encode() if isinstance(text, str) else text


class Reviewer:
    """Opens the page afresh. Each step gives the cards that the page then shows, in its order."""

    def __init__(self, page):
        self.page = page
        page.visit(VERIFIER)

    def cards(self):
        return self.page.evaluate(CARDS)

    def enter(self, **fields):
        for name, text in fields.items():
            self.page.fill(f"#{name}", text)
        return self.cards()

    def drop(self, files):
        """`files` maps names to bytes, text or JSON."""
        encoded = {name: base64.b64encode(as_bytes(file)).decode() for name, file in files.items()}
        self.page.evaluate(f"({DROP})({json.dumps(encoded)})")
        return self.cards()

    def check(self, trust, *files):
        """The card of each file, in the order given, with no earlier file beside them."""
        self.page.evaluate('document.getElementById("clear").click()')
        self.enter(trust=trust)
        cards = self.drop({f"{number}.json": file for number, file in enumerate(files)})
        return sorted(cards, key=lambda card: int(card["name"].split(".")[0]))
