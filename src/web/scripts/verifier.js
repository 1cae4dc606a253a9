/** The stand-alone verifier's page: its fields, and the files that it has been given. */
/** @import { Dropped } from "./dropped.js" */
import { Undecided, counted } from "./bytes.js";
import { readFile, readerOf } from "./dropped.js";
import { readTrust } from "./pasted.js";
import { byId, element, listText, refresher, trustIn } from "./report.js";
import { review } from "./review.js";

const report = byId("report", HTMLElement);
const trustField = byId("trust", HTMLTextAreaElement);

/** @type {Dropped[]} */
let held = [];
/** Where the text in the key's field came from, if not from the reviewer's own hand. */
let trustSource = "";
/** Ends when all that was dropped has been read. */
let reading = Promise.resolve();

/** @param {string} id */
const textIn = (id) => byId(id, HTMLInputElement).value.trim() || undefined;

/** @param {string} id @param {RegExp} form @param {string} otherwise */
function numberIn(id, form, otherwise) {
  const text = textIn(id);
  if (text && !(form.test(text) && parseFloat(text) > 0)) throw new Undecided(otherwise);
  return text ? parseFloat(text) : undefined;
}

const expectations = () => ({
  expectSpeedup: numberIn("speedup", /^\d*\.?\d+ ?[x×]?$/, "give the speed-up as in 1.4"),
  expectRank: numberIn("rank", /^\d+$/, "give the rank as a whole number, from 1"),
  expectDigest: textIn("digest"),
  expectAuthors: textIn("author")?.split(/\s*,\s*/),
});

/** Says whose word is being taken, since nothing else on the page can be better than that. */
async function inputNotes() {
  await reading;
  const trust = await readTrust(await trustIn(trustField)).catch(() => null);
  const keys = trust?.logs.map(({ text }) => text) ?? [];
  const lists = held.flatMap(({ name, authors }) => (authors ? name : []));
  return [
    keys.length > 0 ? `Using the key ${listText(keys)}` : [],
    trustSource || [],
    lists.length > 0 ? `Signers are named by ${listText(lists)}, on that file’s word.` : [],
  ]
    .flat()
    .map((note) => element("p", "", note));
}

const refreshNotes = refresher(byId("notes", HTMLElement), inputNotes);
const refreshReport = refresher(report, async (isStale) => {
  await reading;
  const clear = byId("clear", HTMLButtonElement);
  clear.hidden = held.length === 0;
  clear.textContent = `Clear ${counted(held.length, "file")}`;
  return review(held, await trustIn(trustField), expectations, isStale);
});
const refresh = () => Promise.all([refreshNotes(), refreshReport()]);

/**
 * A key that comes with the files to be checked is their sender's choice, so it never replaces the
 * reviewer's own.
 * @param {Dropped[]} files one drop
 */
function takeKeys(files) {
  const keys = files.flatMap(({ name, trust }) => (trust ? { name, ...trust } : []));
  if (keys.length === 0) return;
  const policies = keys.filter(({ isPolicy }) => isPolicy);
  const taken = policies.length > 0 ? policies : keys;
  const names = listText(taken.map(({ name }) => name));
  if (trustField.value.trim() && keys.length < files.length) {
    trustSource = `The key in ${names} was not used, as you had one. To use it, drop it alone.`;
    return;
  }
  trustField.value = [...new Set(taken.map(({ text }) => text))].join("\n");
  trustSource = `The text above is from ${names}. Compare the key with the paper’s.`;
}

/** A file replaces an earlier one of its name. @param {(() => Promise<Dropped | Dropped[]>)[]} readers */
function add(readers) {
  reading = reading.then(async () => {
    /** @type {Dropped[]} */
    const files = [];
    for (const read of readers) files.push(...[await read()].flat());
    const names = new Set(files.map(({ name }) => name));
    held = [...held.filter(({ name }) => !names.has(name)), ...files.filter(({ trust }) => !trust)];
    takeKeys(files);
  });
  refresh().then(() => trustField.value && report.scrollIntoView({ block: "nearest" }));
}

/** @param {DragEvent} event */
function onDrag(event) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
  if (event.type !== "drop") return;
  add([...event.dataTransfer.items].filter(({ kind }) => kind === "file").map(readerOf));
}

for (const id of ["files", "folder"]) {
  const chooser = byId(id, HTMLInputElement);
  chooser.addEventListener("change", () => {
    const files = [...(chooser.files ?? [])].filter(
      (file) => !/\/\./.test(file.webkitRelativePath),
    );
    add(files.map((file) => () => readFile(file)));
    // While a chooser holds a file, choosing it again is no change, whatever has become of it.
    chooser.value = "";
  });
}
byId("clear", HTMLButtonElement).addEventListener("click", () => {
  held = [];
  refresh();
});
trustField.addEventListener("input", () => {
  trustSource = "";
  refresh();
});
byId("expected", HTMLElement).addEventListener("input", refresh);
document.addEventListener("dragover", onDrag);
document.addEventListener("dragleave", onDrag);
document.addEventListener("drop", onDrag);
refresh();
