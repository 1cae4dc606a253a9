/** The format benchlog-citation/v1. */
/** @import { Check } from "./check.js" */
/** @import { Json } from "./json.js" */
/** @import { Entry, Reference } from "./record.js" */
/** @import { Trust } from "./trust.js" */
import { Fault, grouped, utf8 } from "./bytes.js";
import { canonical } from "./json.js";
import { DIGEST, LIST, OBJECT, PROOF, TEXT, WHOLE, orAbsent, readMembers } from "./members.js";
import { referenceOf, textAt } from "./record.js";
import { checkState } from "./state.js";

/** @typedef {Map<string, Entry>} Entries by digest, in the file's order */

/** @param {Check} check @param {Json[]} objects @returns {Promise<Entries>} */
async function checkEntries(check, objects) {
  const entries = new Map();
  for (const object of objects) {
    const given = readMembers(object, "an entry", { index: WHOLE, manifest: OBJECT, proof: PROOF });
    const entry = await check.entry(utf8(canonical(given.manifest)), given.index, given.proof);
    if (entries.has(entry.digest))
      throw new Fault("duplicate", `the citation holds ${entry.digest} twice`);
    entries.set(entry.digest, entry);
  }
  const count = entries.size === 1 ? "1 entry is" : `${grouped(entries.size)} entries are`;
  check.say("checked", "inclusion", `${count} in the signed tree`);
  return entries;
}

/**
 * The entry that a reference leads to; only an optional one may lead to none.
 * @param {Entries} entries @param {Entry} from @param {Reference} reference
 */
function follow(entries, from, { role, digest, kinds, required }) {
  const to = entries.get(digest);
  if (to && kinds.includes(to.kind) && (!required || to.index < from.index)) return to;
  if (!required) return undefined;
  throw new Fault(
    "missing-reference",
    `${from.digest} names the ${role} ${digest}, which ` +
      (to ? "is of the wrong kind or was logged after it" : "the citation does not hold"),
  );
}

/**
 * Gives the subject and all that it refers to, directly or not.
 * @param {Check} check @param {Entries} entries @param {Entry} subject
 */
function checkReferences(check, entries, subject) {
  const reached = new Set([subject]);
  const [shown, absent] = [new Set(), new Set()];
  for (const from of reached)
    for (const reference of from.references) {
      const to = follow(entries, from, reference);
      (to ? shown : absent).add(reference.role);
      if (to) reached.add(to);
      else if (entries.has(reference.digest))
        check.say("finding", "unresolved", `the ${reference.role} is of the wrong kind`);
    }
  if (shown.size) check.say("checked", "references", [...shown].join(", "));
  if (absent.size) check.say("unchecked", "references", `not shown: ${[...absent].join(", ")}`);
  return reached;
}

/** @param {Check} check @param {Entries} entries @param {Entry} run */
function checkOperations(check, entries, run) {
  const operations = run.references
    .map((reference) => follow(entries, run, reference))
    .map((entry) => entry && referenceOf(entry, "operation"));
  if (new Set(operations.filter(Boolean)).size > 1)
    check.say(
      "finding",
      "operation-mismatch",
      "its implementation is for another operation than its workload",
    );
}

/**
 * An entry that the subject does not lead to must correct it.
 * @param {Entries} entries @param {Entry} entry @param {Entry} subject
 */
function checkCorrection(entries, entry, subject) {
  if (entry.kind !== "Correction" || referenceOf(entry, "subject") !== subject.digest)
    throw new Fault(
      "unreachable",
      `the subject does not refer to entry ${grouped(entry.index)}, and is not corrected by it`,
    );
  const action = referenceOf(entry, "replacement") ? "supersede" : "retract";
  if (textAt(entry.manifest, "spec.action") !== action)
    throw new Fault("version", "this Correction neither retracts nor supersedes; upgrade benchlog");
  follow(entries, entry, entry.references[0]);
}

/**
 * What comes before "/records/" and the digest, in a link's path, is the log's address. That may
 * hold a hash of its own.
 * @param {string} link @param {string} digest
 */
function withoutAddress(link, digest) {
  const start = link.split(/[?#]/, 1)[0].indexOf(`/records/${digest}`);
  return link.slice(Math.max(start, 0));
}

/**
 * Takes the last 64 of a run of hex digits, since an escaped colon, %3A, adds two before them.
 * @param {string} link @param {string} digest
 */
export const namesAnother = (link, digest) =>
  (withoutAddress(link, digest).match(/[0-9a-f]+/gi) ?? []).some(
    (run) => run.length >= 64 && run.slice(-64).toLowerCase() !== digest.slice(-64),
  );

/** @param {Check} check @param {Trust} trust @param {Json} json */
export async function checkCitation(check, trust, json) {
  const citation = readMembers(json, "the citation", {
    format: TEXT,
    subject: DIGEST,
    permalink: orAbsent(TEXT),
    accessed: orAbsent(TEXT),
    checkpoint: TEXT,
    entries: LIST,
    standing: orAbsent(OBJECT),
  });
  await check.head(trust, citation.checkpoint);
  const entries = await checkEntries(check, citation.entries);
  const [subject] = entries.values();
  if (subject.digest !== citation.subject)
    throw new Fault(
      "subject",
      `the subject is ${citation.subject}, but the first entry is ${subject.digest}`,
    );
  check.subject(subject);
  const reached = checkReferences(check, entries, subject);
  const corrections = [...entries.values()].filter((entry) => !reached.has(entry));
  for (const correction of corrections) checkCorrection(entries, correction, subject);
  checkOperations(check, entries, subject);
  const first = await checkState(check, subject, corrections, citation.standing);
  const kernel = entries.get(referenceOf(subject, "implementation") ?? "");
  if (kernel && kernel.index > first)
    check.say(
      "unchecked",
      "implementation",
      `whose kernel this is: entry ${grouped(kernel.index)} was logged after the run, ` +
        "so anyone could have given it its title and authors",
    );
  if (namesAnother(citation.permalink ?? "", subject.digest))
    throw new Fault("permalink", "the permalink names another record");
  if (citation.permalink ?? citation.accessed)
    check.say("unchecked", "permalink", "it and the access date are unsigned");
}
