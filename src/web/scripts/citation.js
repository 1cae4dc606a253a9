/** The formats benchlog-citation/v1 and v2. */
/** @import { Check } from "./check.js" */
/** @import { Entries } from "./entries.js" */
/** @import { Json } from "./json.js" */
/** @import { Entry } from "./record.js" */
import { Fault, grouped } from "./bytes.js";
import { checkCorrection, checkEntries, checkOperations, checkReferences } from "./entries.js";
import { followRole } from "./entries.js";
import { UNCHECKED_TITLES, labelsOf } from "./labels.js";
import { ANY_LIST, DIGEST, LIST, OBJECT, TEXT, orAbsent, readMembers } from "./members.js";
import { isRun } from "./record.js";
import { checkSignatures } from "./signers.js";
import { checkState } from "./state.js";

export const CITATION = "benchlog-citation/v1";
export const SIGNED_CITATION = "benchlog-citation/v2";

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

/** @param {Check} check @param {Entries} entries @param {Entry} run @param {bigint} first */
function sayParts(check, entries, run, first) {
  const kernel = followRole(entries, run, "implementation");
  check.facts.labels = labelsOf(entries, run, first);
  if (kernel && kernel.index > first)
    check.say(
      "unchecked",
      "implementation",
      `whose kernel this is: entry ${grouped(kernel.index)} was logged after the run, ` +
        "so anyone could have given it its title and authors",
    );
  check.say("unchecked", "titles", UNCHECKED_TITLES);
  if (check.facts.labels.isUnasserted)
    check.say(
      "unchecked",
      "correctness",
      "correctness not checked: the harness compared no outputs",
    );
}

/** @param {Check} check @param {Json} json */
export async function checkCitation(check, json) {
  const citation = readMembers(json, "the citation", {
    format: TEXT,
    subject: DIGEST,
    permalink: orAbsent(TEXT),
    accessed: orAbsent(TEXT),
    checkpoint: TEXT,
    entries: LIST,
    standing: orAbsent(OBJECT),
    signatures: orAbsent(ANY_LIST),
  });
  if ((citation.format === SIGNED_CITATION) !== Boolean(citation.signatures))
    throw new Fault("format", '"signatures" belongs in a citation of version 2, and in no other');
  await check.head(citation.checkpoint);
  const entries = await checkEntries(check, citation.entries, "duplicate");
  const [subject] = entries.values();
  if (subject.digest !== citation.subject)
    throw new Fault(
      "subject",
      `the subject is ${citation.subject}, but the first entry is ${subject.digest}`,
    );
  check.subject(subject);
  const reached = checkReferences(check, entries, [subject]);
  const corrections = [...entries.values()].filter((entry) => !reached.has(entry));
  for (const correction of corrections) checkCorrection(entries, correction, [subject]);
  checkOperations(check, entries, subject);
  const first = await checkState(check, subject, corrections, citation.standing);
  if (isRun(subject)) sayParts(check, entries, subject, first ?? subject.index);
  await checkSignatures(check, citation.signatures, [{ entry: subject, first, isClaimed: true }]);
  if (namesAnother(citation.permalink ?? "", subject.digest))
    throw new Fault("permalink", "the permalink names another record");
  if (citation.permalink ?? citation.accessed)
    check.say("unchecked", "permalink", "the permalink and the access date are unsigned");
}
