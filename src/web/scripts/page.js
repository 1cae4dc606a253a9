/** What scripts add to a page: copy buttons, the recheck of a record's proof, and static search. */
import { Fault, utf8 } from "./bytes.js";
import { namesAnother } from "./citation.js";
import { lookUp } from "./lookup.js";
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

/** A served page holds its citation, and a static one has it beside it. */
async function ownCitation() {
  const file = byId("proof", HTMLElement).dataset.citation;
  if (!file) return utf8(byId("cite-json", HTMLElement).textContent ?? "");
  const reply = await fetch(file).catch(() => null);
  return reply?.ok ? new Uint8Array(await reply.arrayBuffer()) : null;
}

/**
 * Checks the citation that the page offers, and that it is of the record that was asked for.
 * @param {Uint8Array<ArrayBuffer>} citation @param {string} key
 */
async function checkOwnCitation(citation, key) {
  const outcome = await verify(citation, key);
  const asked = `${location.pathname} ${byId("proof", HTMLElement).dataset.digest}`;
  return outcome.result === "holds" && namesAnother(asked, outcome.facts.digest ?? "")
    ? failure(new Fault("subject", "the proof is not of this page's record"))
    : outcome;
}

async function recheck() {
  const ownKey = await trustIn(byId("trust", HTMLTextAreaElement));
  const serverKey = byId("server-key", HTMLElement).textContent ?? "";
  const citation = await ownCitation();
  if (!citation) return [element("p", "verdict undecided", "Not checked: the citation did not load")];
  const outcome = await checkOwnCitation(citation, ownKey || serverKey);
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

const lookup = document.getElementById("lookup");
const sought = new URLSearchParams(location.search).get("text")?.trim();
if (lookup && sought) {
  document.querySelector("[name=text]")?.setAttribute("value", sought);
  lookUp(lookup, sought).catch(() => {
    lookup.replaceChildren(element("p", "notice", "The lists of records did not load. Try again."));
  });
}
