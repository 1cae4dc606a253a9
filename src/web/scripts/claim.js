/** A table's claim, held against the runs and rows that the file has proven. */
/** @import { Json, JsonObject } from "./json.js" */
/** @import { Place, Score } from "./policy.js" */
/** @import { Entry } from "./record.js" */
/** @import { Standings } from "./standing.js" */
import { Fault, grouped } from "./bytes.js";
import { DIGEST, LIST, TEXT, orAbsent, readMembers } from "./members.js";
import { hashOf, referenceOf } from "./record.js";

/**
 * @typedef {object} TableRun
 * @property {Entry} entry
 * @property {Place} place
 * @property {Score} signed as its row has it
 * @property {Score} score by the latest policy, whichever the row follows
 */
/** @typedef {{ run: TableRun, baseline?: TableRun, speedup?: number, loses?: boolean }} TableRow */

/** @param {unknown} condition @param {string} otherwise @returns {asserts condition} */
export function expectOfTable(condition, otherwise) {
  if (!condition) throw new Fault("table", otherwise);
}

/** @param {Score} score @param {Score} other */
const isBetter = (score, other) =>
  score.isHigherBetter ? score.value > other.value : score.value < other.value;

/** @param {TableRun} run */
const implementationOf = ({ entry }) => referenceOf(entry, "implementation");

/** @param {TableRun} run */
const entryText = ({ entry }) => `entry ${grouped(entry.index)}`;

/**
 * Each group's runs, from the best. Under a policy without positions, the rank stands in, and the
 * value orders a tie.
 * @param {TableRun[]} runs
 */
function checkGroups(runs) {
  /** @type {Map<string, TableRun[]>} */
  const groups = new Map();
  const order = (/** @type {TableRun} */ { place }) => place.position ?? place.rank;
  for (const run of runs.toSorted(
    (a, b) => order(a) - order(b) || a.signed.value - b.signed.value,
  )) {
    expectOfTable(implementationOf(run), `${entryText(run)} names no implementation`);
    const group = groups.get(run.signed.group) ?? [];
    const before = group.at(-1);
    expectOfTable(
      !before ||
        (before.place.of === run.place.of &&
          before.place.position !== (run.place.position ?? 0) &&
          !isBetter(run.signed, before.signed)),
      `the log signed rows that contradict each other in the group of ${entryText(run)}`,
    );
    group.push(run);
    groups.set(run.signed.group, group);
  }
  return groups;
}

/**
 * Walks the group from position 1 to the first run of another implementation, or to its end.
 * @param {TableRun} run @param {TableRun[]} group
 */
function bestOther(run, group) {
  for (let position = 1; position <= run.place.of; position++) {
    const next = group[position - 1];
    expectOfTable(
      next?.place.position === position,
      `the table lacks the run at position ${position} of the group of ${entryText(run)}, ` +
        "which may be the best of another implementation",
    );
    if (implementationOf(next) !== implementationOf(run)) return next;
  }
  return undefined;
}

/** @param {TableRun} run @param {TableRun} baseline @returns {TableRow} */
function checkPair(run, baseline) {
  const [own, other] = [run.score, baseline.score];
  expectOfTable(
    run !== baseline && own.group === other.group,
    `the baseline of ${entryText(run)} is not another run of its group`,
  );
  const speedup = own.isHigherBetter ? own.value / other.value : other.value / own.value;
  // Between two negative values, the ratio would say the reverse of the truth.
  expectOfTable(
    own.value > 0 && speedup > 0 && Number.isFinite(speedup),
    `${entryText(run)} and its baseline give no finite, positive speed-up`,
  );
  return { run, baseline, speedup, loses: isBetter(other, own) };
}

/** @param {Json[]} objects @param {string} rule @param {Map<string, TableRun>} runs */
function checkClaimRows(objects, rule, runs) {
  const unclaimed = checkGroups([...runs.values()]);
  const find = (/** @type {string} */ digest) => {
    const run = runs.get(digest);
    expectOfTable(run, `the claim names the run ${digest}, which the table does not hold`);
    return run;
  };
  const rows = objects.map((object) => {
    const given = readMembers(object, "a row of the claim", {
      run: DIGEST,
      baseline: orAbsent(DIGEST),
    });
    const run = find(given.run);
    const group = unclaimed.get(run.signed.group);
    expectOfTable(group, `the claim has two rows for the group of ${entryText(run)}`);
    unclaimed.delete(run.signed.group);
    /** @type {TableRow} */
    const row = given.baseline ? checkPair(run, find(given.baseline)) : { run };
    if (rule === "best-other")
      expectOfTable(
        bestOther(run, group) === row.baseline,
        `the baseline of ${entryText(run)} is not the best-placed run of another implementation`,
      );
    else
      expectOfTable(
        (rule === "named") === Boolean(row.baseline),
        'under "named" every row has a baseline, and under "none" no row',
      );
    return row;
  });
  expectOfTable(
    unclaimed.size === 0,
    "the table holds runs of a group that its claim has no row for",
  );
  return rows;
}

/**
 * @typedef {object} Figures
 * @property {string} digest
 * @property {string} baseline
 * @property {number} rows
 * @property {number} unpaired
 * @property {number | null} speedup the geometric mean
 * @property {number | null} worst
 * @property {number} losses
 */

/**
 * @param {JsonObject} claim @param {Standings} standings @param {Map<string, TableRun>} runs
 * @returns {Promise<{ rows: TableRow[], figures: Figures }>}
 */
export async function checkClaim(claim, standings, runs) {
  const given = readMembers(claim, "the claim", { baseline: TEXT, standings: DIGEST, rows: LIST });
  expectOfTable(
    ["none", "named", "best-other"].includes(given.baseline),
    "the claim's baseline is not none, named or best-other",
  );
  expectOfTable(
    given.standings === standings.digest,
    "the claim names another Standings entry than the table holds",
  );
  expectOfTable(
    given.baseline !== "best-other" || standings.policy.hasPositions,
    '"best-other" needs the positions of ranking-v2',
  );
  const rows = checkClaimRows(given.rows, given.baseline, runs);
  const speedups = rows.flatMap(({ speedup }) => speedup ?? []);
  const logarithms = speedups.reduce((sum, speedup) => sum + Math.log(speedup), 0);
  const figures = {
    digest: await hashOf(claim),
    baseline: given.baseline,
    rows: rows.length,
    unpaired: rows.length - speedups.length,
    speedup: speedups.length > 0 ? Math.exp(logarithms / speedups.length) : null,
    worst: speedups.length > 0 ? Math.min(...speedups) : null,
    losses: rows.filter(({ loses }) => loses).length,
  };
  return { rows, figures };
}
