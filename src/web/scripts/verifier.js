/** The stand-alone verifier's page. */
import { byId, element, refresher, stepLists, trustIn, verdictHeading } from "./report.js";
import { MAX_FILE, verify } from "./verify.js";

const chooser = byId("files", HTMLInputElement);
const trustField = byId("trust", HTMLTextAreaElement);

/**
 * Reads no more than it takes to see that a file is past the limit.
 * @param {File} file @param {string} trustText
 */
async function cardOf(file, trustText) {
  const card = element("section", "card", element("p", "eyebrow", file.name));
  const bytes = await file
    .slice(0, MAX_FILE + 1)
    .arrayBuffer()
    .catch(() => null);
  if (!bytes) {
    card.append(element("p", "notice", "This could not be read. Choose the file again."));
    return card;
  }
  const outcome = await verify(new Uint8Array(bytes), trustText);
  card.append(verdictHeading(outcome, "Verified"));
  if (outcome.facts.title) card.append(element("h2", "", outcome.facts.title));
  card.append(...stepLists(outcome, { open: true }));
  return card;
}

const refresh = refresher(byId("report", HTMLElement), async () => {
  const trustText = await trustIn(trustField);
  return Promise.all(Array.from(chooser.files ?? [], (file) => cardOf(file, trustText)));
});

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type !== "drop") return;
  chooser.files = event.dataTransfer.files;
  refresh();
}

chooser.addEventListener("change", refresh);
trustField.addEventListener("input", refresh);
document.addEventListener("dragover", onDrag);
document.addEventListener("dragleave", onDrag);
document.addEventListener("drop", onDrag);
refresh();
