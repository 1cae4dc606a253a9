/** What a file shows of a run's state and rank: from its Corrections, and from its standing. */
/** @import { Check } from "./check.js" */
/** @import { JsonObject } from "./json.js" */
/** @import { Entry } from "./record.js" */
/** @import { Row, Standings } from "./standing.js" */
import { grouped } from "./bytes.js";
import { ENTRY, ROW, readMembers } from "./members.js";
import { directionText, placeText } from "./policy.js";
import { isReadable, isRun, referenceOf, textAt } from "./record.js";
import { STATES, checkMisranked, checkRow, checkStandings } from "./standing.js";
import { expectOfStanding, sayStanding } from "./standing.js";

/** @typedef {Row & { standings: Standings }} Standing */

/**
 * Null if the policy is unknown.
 * @param {Check} check @param {Entry} run @param {JsonObject} object
 * @returns {Promise<Standing | null>}
 */
async function checkStanding(check, run, object) {
  const given = readMembers(object, "the standing", { ...ENTRY, ...ROW });
  const standings = await checkStandings(check, given);
  return standings && { ...(await checkRow(standings, run, given)), standings };
}

/** The state that a Correction gives. @param {Entry} correction */
const forceOf = (correction) =>
  STATES.indexOf(referenceOf(correction, "replacement") ? "superseded" : "retracted");

/** @param {Check} check @param {Entry} correction */
function sayCorrection(check, correction) {
  const state = STATES[forceOf(correction)];
  const by = referenceOf(correction, "replacement");
  const reason = textAt(correction.manifest, "spec.reason");
  check.say("caveat", "state", `${state}, by the Correction at index ${grouped(correction.index)}`);
  check.facts.correction = `${state}${by ? ` by ${by}` : ""}${reason ? `: ${reason}` : ""}`;
  check.say("finding", state, `this run was ${check.facts.correction}`);
}

/** @param {Check} check @param {Entry[]} corrections @param {Standing | null} row */
function sayState(check, corrections, row) {
  const cause = corrections.toSorted((a, b) => forceOf(b) - forceOf(a))[0];
  if (cause && forceOf(cause) >= (row?.state ?? 0)) {
    check.facts.state = STATES[forceOf(cause)];
    sayCorrection(check, cause);
  } else if (row) {
    const state = (check.facts.state = STATES[row.state]);
    const size = grouped(row.standings.size);
    check.say("checked", "state", `the log asserts that the run was ${state} at size ${size}`);
    if (row.state > 0) check.say("finding", state, `this run was ${state}`);
  } else {
    check.facts.state = "unknown";
    const cannot = "this file cannot show a rank or rule out a retraction";
    check.say("unchecked", "state", `unknown: without a standing, ${cannot}`);
  }
}

/** @param {Check} check @param {Entry} run @param {Standing | null} row */
function sayFirst(check, run, row) {
  if (!row)
    check.say(
      "unchecked",
      "relabel",
      "whose run this is: it may have been logged earlier, under another title and other authors",
    );
  else if (row.index < run.index)
    check.say(
      "finding",
      "relabel",
      `the run was first logged at index ${grouped(row.index)}, under other metadata; ` +
        "this entry's title and authors are not the run's own",
    );
}

/** @param {Check} check @param {Entry} run @param {Standing} row */
async function sayRank(check, run, { standings, place, score }) {
  if (!place || !score) return sayStanding(check, standings, "no rank");
  check.facts.place = { ...place, isHigherBetter: score.isHigherBetter };
  sayStanding(check, standings, placeText(place), directionText(score));
  await checkMisranked(check, run, score);
}

/**
 * Gives the index of the subject's first entry, if a standing shows it.
 * @param {Check} check @param {Entry} subject @param {Entry[]} corrections
 * @param {JsonObject} [standing]
 */
export async function checkState(check, subject, corrections, standing) {
  expectOfStanding(isRun(subject) || !standing, "only a run has a standing");
  if (!isRun(subject)) return undefined;
  const row = standing ? await checkStanding(check, subject, standing) : null;
  const overriding = corrections.filter((correction) => !row || forceOf(correction) > row.state);
  expectOfStanding(
    !row || overriding.every((correction) => correction.index > row.standings.size),
    "the log signed a row that hides an earlier Correction",
  );
  sayState(check, corrections, row);
  sayFirst(check, subject, row);
  if (!row) return undefined;
  if (overriding.length > 0)
    check.say("unchecked", "standing", "the row is out of date: a later Correction overrides it");
  else if (!isReadable(subject))
    check.say("unchecked", "standing", "its rank: this version cannot read the run's measurement");
  else await sayRank(check, subject, row);
  return row.index;
}
