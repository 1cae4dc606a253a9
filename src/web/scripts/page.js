/** What scripts add to a served page: copy buttons, and the recheck of a record's proof. */
import { Fault, utf8 } from "./bytes.js";
import { namesAnother } from "./citation.js";
import { byId, element, refresher, stepLists, trustIn, verdictHeading } from "./report.js";
import { failure, verify } from "./verify.js";

/** @param {Element} button @param {Element} source */
async function copy(button, source) {
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    getSelection()?.selectAllChildren(source);
    button.textContent = "Selected";
  }
}

/**
 * Checks the citation that the page offers, and that it is of the record that was asked for.
 * @param {string} key
 */
async function checkOwnCitation(key) {
  const outcome = await verify(utf8(byId("cite-json", HTMLElement).textContent ?? ""), key);
  const asked = `${location.pathname} ${byId("proof", HTMLElement).dataset.digest}`;
  return outcome.result === "holds" && namesAnother(asked, outcome.facts.digest ?? "")
    ? failure(new Fault("subject", "the proof is not of this page's record"))
    : outcome;
}

async function recheck() {
  const ownKey = await trustIn(byId("trust", HTMLTextAreaElement));
  const serverKey = byId("server-key", HTMLElement).textContent ?? "";
  const outcome = await checkOwnCitation(ownKey || serverKey);
  const source = ownKey
    ? "Checked in this browser, with the key that you gave."
    : "Checked in this browser, but with a key that came from this same server.";
  return [
    verdictHeading(outcome, `Verified with ${ownKey ? "your" : "the server’s"} key`),
    outcome.result === "undecided" ? [] : element("p", "quiet", source),
    stepLists(outcome, { open: false }),
  ].flat();
}

for (const scripted of document.querySelectorAll("[data-scripted]"))
  scripted.removeAttribute("hidden");

for (const source of document.querySelectorAll("[data-copy] + pre")) {
  const button = source.previousElementSibling;
  button?.addEventListener("click", () => copy(button, source));
  button?.addEventListener("blur", () => (button.textContent = "Copy"));
}

if (document.getElementById("proof")) {
  const refresh = refresher(byId("report", HTMLElement), recheck);
  byId("trust", HTMLTextAreaElement).addEventListener("input", refresh);
  refresh();
}
