/** The member `entries` of a citation or a table, and the references between them. */
/** @import { Check } from "./check.js" */
/** @import { Json } from "./json.js" */
/** @import { Entry, Reference } from "./record.js" */
import { Fault, counted, grouped } from "./bytes.js";
import { ENTRY, readMembers } from "./members.js";
import { referenceOf, textAt } from "./record.js";

/** @typedef {Map<string, Entry>} Entries by digest, in the file's order */

/**
 * Two with one digest are the fault `repeated`.
 * @param {Check} check @param {Json[]} objects @param {string} repeated @returns {Promise<Entries>}
 */
export async function checkEntries(check, objects, repeated) {
  const entries = new Map();
  for (const object of objects) {
    const entry = await check.manifest(readMembers(object, "an entry", ENTRY));
    if (entries.has(entry.digest))
      throw new Fault(repeated, `the file holds ${entry.digest} twice`);
    entries.set(entry.digest, entry);
  }
  const count = counted(entries.size, "entry is", "entries are");
  check.say("checked", "inclusion", `${count} in that log, unaltered`);
  check.entries = [...entries.values()];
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
      (to ? "is of the wrong kind or was logged after it" : "the file does not hold"),
  );
}

/** @param {Entries} entries @param {Entry | undefined} from @param {string} role */
export function followRole(entries, from, role) {
  const reference = from?.references.find((each) => each.role === role);
  return from && reference && follow(entries, from, reference);
}

/**
 * Gives the starting entries and all that they refer to, directly or not.
 * @param {Check} check @param {Entries} entries @param {Entry[]} starts
 */
export function checkReferences(check, entries, starts) {
  const reached = new Set(starts);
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
export function checkOperations(check, entries, run) {
  const operations = ["implementation", "workload"]
    .map((role) => followRole(entries, run, role))
    .map((entry) => entry && referenceOf(entry, "operation"));
  if (new Set(operations.filter(Boolean)).size > 1)
    check.say(
      "finding",
      "operation-mismatch",
      `the implementation and workload of entry ${grouped(run.index)} are of different operations`,
    );
}

/**
 * Whether the run, its workload or its protocol says that no output was compared.
 * @param {Entries} entries @param {Entry} run
 */
export const isUnasserted = (entries, run) =>
  [run, followRole(entries, run, "workload"), followRole(entries, run, "protocol")].some(
    (entry) => textAt(entry?.manifest, "spec.correctness.comparator") === "not_asserted",
  );

/**
 * An entry that nothing leads to must correct one of the subjects.
 * @param {Entries} entries @param {Entry} entry @param {Entry[]} subjects
 */
export function checkCorrection(entries, entry, subjects) {
  const corrected = entry.kind === "Correction" && referenceOf(entry, "subject");
  if (!subjects.some(({ digest }) => digest === corrected))
    throw new Fault(
      "unreachable",
      `nothing in the file refers to entry ${grouped(entry.index)}, or is corrected by it`,
    );
  const action = referenceOf(entry, "replacement") ? "supersede" : "retract";
  if (textAt(entry.manifest, "spec.action") !== action)
    throw new Fault("version", "this Correction neither retracts nor supersedes; upgrade benchlog");
  followRole(entries, entry, "subject");
}
