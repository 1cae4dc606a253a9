/** The format benchlog-table/v1. Every figure is computed here; the file states none. */
/** @import { Check } from "./check.js" */
/** @import { Figures, TableRow, TableRun } from "./claim.js" */
/** @import { Entries } from "./entries.js" */
/** @import { Json } from "./json.js" */
/** @import { Standings } from "./standing.js" */
import { Fault, counted, grouped } from "./bytes.js";
import { checkClaim, expectOfTable } from "./claim.js";
import { checkCorrection, checkEntries, checkOperations, checkReferences } from "./entries.js";
import { isUnasserted } from "./entries.js";
import { UNCHECKED_TITLES, labelsOf } from "./labels.js";
import { ANY_LIST, ENTRY, LIST, OBJECT, ROW, TEXT, orAbsent, readMembers } from "./members.js";
import { LATEST_POLICY, scoreOf } from "./policy.js";
import { isRun, referenceOf, textAt } from "./record.js";
import { checkSignatures } from "./signers.js";
import { checkMisranked, checkRow, checkStandings, sayStanding } from "./standing.js";

export const TABLE = "benchlog-table/v1";

/** Two verifiers' logarithms may differ in their last digits. */
const TOLERANCE = 1e-9;

/** Rounded down, so that a reader never quotes more than is proven. @param {number} speedup */
export const speedupText = (speedup) =>
  `${(Math.floor(speedup * (1 + TOLERANCE) * 1000) / 1000).toFixed(3)}×`;

/**
 * @param {Check} check @param {Entries} entries @param {Standings} standings @param {Json[]} rows
 */
async function checkRuns(check, entries, standings, rows) {
  /** @type {Map<string, TableRun>} */
  const runs = new Map();
  for (const object of rows) {
    const given = readMembers(object, "a row", ROW);
    const entry = entries.get(textAt(given.row, "digest") ?? "");
    expectOfTable(entry && isRun(entry), "the table holds a row without its run");
    const which = `entry ${grouped(entry.index)}`;
    expectOfTable(!runs.has(entry.digest), `the table holds the row of ${which} twice`);
    const { index, place, score: signed } = await checkRow(standings, entry, given);
    expectOfTable(
      index === entry.index,
      `${which} is a relabel: its title and authors are not the run's`,
    );
    expectOfTable(place && signed, `${which} has no rank`);
    const score = await scoreOf(entry, LATEST_POLICY);
    expectOfTable(score, `the value of ${which} is not one that can be compared`);
    await checkMisranked(check, entry, signed);
    checkOperations(check, entries, entry);
    runs.set(entry.digest, { entry, place, signed, score });
  }
  return runs;
}

/**
 * Only a row leads to a run, and only a run to any other entry.
 * @param {Check} check @param {Entries} entries @param {Map<string, TableRun>} runs
 */
function checkReached(check, entries, runs) {
  const starts = [...runs.values()].map(({ entry }) => entry);
  const reached = checkReferences(check, entries, starts);
  const stray = check.entries.find((entry) => !reached.has(entry));
  if (!stray) return;
  const which = `entry ${grouped(stray.index)}`;
  expectOfTable(!isRun(stray), `the table holds the run at ${which} without its row`);
  checkCorrection(entries, stray, check.entries);
  throw new Fault("table", `${which} retracts or supersedes one of the table's runs`);
}

/** @param {Entries} entries @param {TableRun} run */
const factsOf = (entries, { entry, place, signed }) => ({
  ...labelsOf(entries, entry, entry.index),
  place: { ...place, isHigherBetter: signed.isHigherBetter },
});

/** @typedef {ReturnType<typeof factsOf>} RunFacts */
/** @typedef {{ run: RunFacts, baseline?: RunFacts, speedup?: number, loses?: boolean }} RowFacts */

/** @param {Figures} figures */
export const againstText = ({ baseline }) =>
  baseline === "named" ? "baselines of the author's choice" : "the best other implementation";

/** @param {Check} check @param {Figures} figures */
function sayFigures(check, figures) {
  const { digest, rows, unpaired, speedup, worst, losses } = figures;
  check.say(
    "checked",
    "digest",
    `the digest of the table, of ${counted(rows, "row")}, is ${digest}`,
  );
  if (speedup === null || worst === null) return;
  check.say(
    "checked",
    "speedup",
    `${speedupText(speedup)} against ${againstText(figures)}, geometric mean over ` +
      `${counted(rows - unpaired, "row")}; worst ${speedupText(worst)}, ` +
      `${counted(losses, "loss", "losses")}, ${grouped(unpaired)} unpaired`,
  );
  check.say(
    "unchecked",
    "baseline",
    "that the baselines are strong: anyone may have logged them, and only runs with the same " +
      "workload, protocol and machine compete",
  );
}

/** @param {Check} check @param {Entries} entries @param {TableRow[]} rows */
function sayLimits(check, entries, rows) {
  const runs = rows.map(({ run }) => run.entry);
  const kernels = new Set(runs.map((run) => referenceOf(run, "implementation"))).size;
  const unasserted = runs.filter((run) => isUnasserted(entries, run)).length;
  if (kernels > 1)
    check.say(
      "unchecked",
      "implementation",
      `that the rows are of one kernel: they are of ${grouped(kernels)} implementations`,
    );
  if (unasserted > 0)
    check.say(
      "unchecked",
      "correctness",
      `correctness not checked in ${counted(unasserted, "row")}: the harness compared no outputs`,
    );
  check.say("unchecked", "measurement", "whether the published values are true");
  check.say("unchecked", "omitted", "that no other workload was left out");
  check.say("unchecked", "titles", UNCHECKED_TITLES);
  check.say("unchecked", "schema", "that each field is valid; benchlog-verify checks that too");
}

/** @param {Check} check @param {Json} json */
export async function checkTable(check, json) {
  const table = readMembers(json, "the table", {
    format: TEXT,
    checkpoint: TEXT,
    claim: OBJECT,
    entries: LIST,
    standing: OBJECT,
    signatures: orAbsent(ANY_LIST),
  });
  await check.head(table.checkpoint);
  const entries = await checkEntries(check, table.entries, "table");
  const standing = readMembers(table.standing, "the standing", { ...ENTRY, rows: LIST });
  const standings = await checkStandings(check, standing);
  if (!standings)
    throw new Fault("version", "this page does not know the policy of the table; get a newer one");
  const runs = await checkRuns(check, entries, standings, standing.rows);
  checkReached(check, entries, runs);
  const { rows, figures } = await checkClaim(table.claim, standings, runs);
  check.facts.digest = figures.digest;
  check.facts.table = figures;
  check.facts.rows = rows.map(({ run, baseline, ...gain }) => ({
    run: factsOf(entries, run),
    baseline: baseline && factsOf(entries, baseline),
    ...gain,
  }));
  sayFigures(check, figures);
  sayStanding(check, standings, "these ranks", "as each row says");
  sayLimits(check, entries, rows);
  const claimed = new Set(rows.map(({ run }) => run));
  const signable = [...runs.values()].map((run) => ({
    entry: run.entry,
    first: run.entry.index,
    isClaimed: claimed.has(run),
  }));
  await checkSignatures(check, table.signatures, signable);
}

/** That the geometric mean is at least `expected`. @param {Check} check @param {number} expected */
export function checkSpeedup(check, expected) {
  const speedup = check.facts.table?.speedup;
  if (!speedup)
    throw new Fault("speedup", "expected a speed-up, but the file is not a table with baselines");
  if (!(speedup >= expected * (1 - TOLERANCE)))
    throw new Fault("speedup", `expected a speed-up of ${expected}, but the table's is ${speedup}`);
  check.say("checked", "expected", `the speed-up is at least the ${expected} asked for`);
}
