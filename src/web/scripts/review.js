/** Verifies all that a reviewer has dropped, and shows it with the worst first. */
/** @import { Checked } from "./card.js" */
/** @import { Dropped } from "./dropped.js" */
/** @import { Caveat } from "./verdict.js" */
/** @import { Options, Outcome } from "./verify.js" */
import { counted, grouped } from "./bytes.js";
import { cardOf } from "./card.js";
import { digestsIn, readTrust } from "./pasted.js";
import { element, listText } from "./report.js";
import { caveatsOf } from "./verdict.js";
import { undecided, verify } from "./verify.js";

/** @type {Caveat} */
const NOT_CITED = {
  but: "not what the pasted reference cites",
  advice: "The reference prints another digest, so this may not be the paper’s result.",
  isGrave: true,
};

/** @param {Outcome} outcome @returns {Caveat[]} */
function lackOfResult({ result, facts: { kind, state, table } }) {
  if (result !== "holds" || state || table) return [];
  const advice = kind
    ? `It is a record of the kind ${kind}.`
    : "A checkpoint is only the log’s signed fingerprint of its entries.";
  return [
    {
      but: `this ${kind ? "record" : "checkpoint"} proves no result`,
      advice: `${advice} Ask for the citation of a run, or a table.`,
      isGrave: true,
    },
  ];
}

/**
 * A paper has many references, so one that some file matches says little against the others.
 * @param {Checked[]} files @param {string[]} cited digests
 */
function compareWithReference(files, cited) {
  const holding = files.filter(({ outcome }) => outcome.facts.digest);
  const matching = holding.filter(({ outcome }) => cited.includes(outcome.facts.digest ?? ""));
  const message = "the pasted reference prints this digest";
  for (const { outcome } of matching)
    outcome.lines.push({ verdict: "checked", code: "reference", message });
  if (cited.length === 0) return;
  for (const file of holding.filter((each) => !matching.includes(each)))
    if (matching.length === 0) file.caveats.unshift(NOT_CITED);
    else file.caveats.push({ ...NOT_CITED, isGrave: false });
}

/** From the worst. @type {[tone: string, words: string, holds: (file: Checked) => boolean][]} */
const GRADES = [
  ["fails", "failed", ({ outcome }) => outcome.result === "fails"],
  ["undecided", "not checked", ({ outcome }) => outcome.result === "undecided"],
  ["finding", "with a warning", ({ caveats }) => Boolean(caveats[0]?.isGrave)],
  ["finding", "verified with a caveat", ({ caveats }) => caveats.length > 0],
  ["holds", "verified", () => true],
];

/** @param {Checked} file */
const gradeOf = (file) => GRADES.findIndex(([, , holds]) => holds(file));

/** @param {Checked[]} files */
function tallyOf(files) {
  const items = GRADES.flatMap(([tone, words], grade) => {
    const names = files.filter((file) => gradeOf(file) === grade).map(({ name }) => name);
    const count = element("b", "", `${grouped(names.length)} ${words}`);
    const which = tone === "holds" ? "" : `: ${listText(names)}`;
    return names.length > 0 ? element("li", tone, count, which) : [];
  });
  const heading = element("h2", "", counted(files.length, "file"));
  return element("div", "tally", heading, element("ul", "", ...items));
}

/** @param {string} name @param {unknown} reason @returns {Checked} */
const notChecked = (name, reason) => ({ name, outcome: undecided(reason), caveats: [] });

/**
 * @param {Dropped[]} dropped @param {string} trustText @param {Options} expected
 * @param {() => boolean} isStale whether the inputs have changed since
 */
async function checkAll(dropped, trustText, expected, isStale) {
  const trust = await readTrust(trustText);
  const others = dropped.flatMap(({ digest, name }) => (digest ? [{ digest, name }] : []));
  const files = new Map(others.map(({ digest, name }) => [digest, name]));
  const authors = dropped.flatMap((file) => file.authors ?? []);
  const options = { ...expected, authors, files: files.size > 0 ? files : undefined };
  const checked = [];
  for (const { name, proof, digest } of dropped) {
    if (!proof || isStale()) continue;
    const outcome = await verify(proof, trust, options);
    checked.push({
      name,
      digest,
      outcome,
      caveats: [...lackOfResult(outcome), ...caveatsOf(outcome)],
    });
  }
  const named = new Set(checked.flatMap(({ outcome }) => outcome.facts.namedFiles ?? []));
  const proofs = checked.filter(({ digest = "" }) => !named.has(digest));
  compareWithReference(proofs, digestsIn(trustText));
  const spare = dropped.filter(({ proof, digest }) => !proof && digest && !named.has(digest));
  return { proofs, spare: spare.map(({ name }) => name) };
}

/**
 * @param {Dropped[]} dropped @param {string} trustText @param {() => Options} expected
 * @param {() => boolean} isStale
 */
export async function review(dropped, trustText, expected, isStale) {
  if (dropped.length === 0) return [];
  const all = listText(dropped.map(({ name }) => name));
  try {
    const { proofs, spare } = await checkAll(dropped, trustText, expected(), isStale);
    const unread = dropped
      .filter(({ proof, digest, authors }) => !proof && !digest && !authors)
      .map(({ name }) =>
        notChecked(name, "this could not be read; choose it with one of the buttons above"),
      );
    const files = [...proofs, ...unread].sort((a, b) => gradeOf(a) - gradeOf(b));
    if (files.length === 0)
      return [cardOf(notChecked(all, "there is no citation, table or proof here; add one"), true)];
    const passed = `Passed over, as no proof and no file that a record names: ${listText(spare)}`;
    return [
      files.length > 1 ? tallyOf(files) : [],
      files.map((file) => cardOf(file, files.length === 1)),
      spare.length > 0 ? element("p", "quiet", passed) : [],
    ].flat();
  } catch (error) {
    return [cardOf(notChecked(all, error), true)];
  }
}
