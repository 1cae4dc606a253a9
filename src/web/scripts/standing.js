/** A Standings entry, and the rows that a file proves in it. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Check } from "./check.js" */
/** @import { JsonObject } from "./json.js" */
/** @import { Tree } from "./merkle.js" */
/** @import { Place, Policy, Score } from "./policy.js" */
/** @import { Entry } from "./record.js" */
import { Fault, counted, grouped, hashFromBase64, utf8 } from "./bytes.js";
import { canonical, isCount } from "./json.js";
import { isCutOff, isIncluded } from "./merkle.js";
import { LATEST_POLICY, POLICIES, scoreOf } from "./policy.js";
import { isReadable, valueAt } from "./record.js";

/** In rising order of force. In a Row, a state is its position here. */
export const STATES = ["active", "superseded", "retracted"];

/** @typedef {{ size: bigint, digest: string, policy: Policy, rows: Tree }} Standings */
/** @typedef {{ index: bigint, state: number, place?: Place, score?: Score }} Row */

/** @param {unknown} condition @param {string} otherwise @returns {asserts condition} */
export function expectOfStanding(condition, otherwise) {
  if (!condition) throw new Fault("standing", otherwise);
}

/**
 * Null if the policy is unknown.
 * @param {Check} check @param {{ index: bigint, manifest: JsonObject, proof: Bytes[] }} given
 * @returns {Promise<Standings | null>}
 */
export async function checkStandings(check, given) {
  const { kind, digest, index } = await check.manifest(given);
  const spec = (/** @type {string} */ key) => valueAt(given.manifest, `spec.${key}`);
  const [name, count, root] = [spec("policy"), spec("count"), hashFromBase64(spec("root"))];
  expectOfStanding(
    kind === "Standings" && typeof name === "string",
    "the standing's entry is not a Standings entry",
  );
  const policy = POLICIES.get(name);
  if (!policy) {
    check.say("unchecked", "standing", `its policy is "${name}", which this page does not know`);
    return null;
  }
  expectOfStanding(
    root && spec("size") === Number(index) && isCount(count) && count <= index,
    "a Standings entry needs a root, its own index as its size, and a count no more than that",
  );
  return { size: index, digest, policy, rows: { size: BigInt(count), root } };
}

/** @param {Standings} standings @param {JsonObject} row @returns {Place} */
function checkPlace({ policy, rows }, { rank, of, position, tied }) {
  expectOfStanding(
    isCount(rank) && isCount(of) && rank >= 1 && rank <= of && of <= rows.size && of < 2 ** 32,
    "the run should have a rank, and the row has no possible one",
  );
  if (!policy.hasPositions) return { rank, of };
  expectOfStanding(
    isCount(position) && position >= rank && position <= of,
    "the row's position is not between its rank and the size of its group",
  );
  expectOfStanding(
    isCount(tied) && tied >= 1 && rank + tied - 1 <= of && (rank > 1 || position <= tied),
    "the row's count of ties does not fit its rank and position",
  );
  return { rank, of, position, tied };
}

/**
 * The log's word is taken for index, state and place. All else follows from those and the run, so
 * the row is built again and compared.
 * @param {Standings} standings @param {Entry} run
 * @param {{ row: JsonObject, rowIndex: bigint, rowProof: Bytes[] }} given @returns {Promise<Row>}
 */
export async function checkRow(standings, run, { row, rowIndex, rowProof }) {
  if (isCutOff(standings.rows, rowIndex, rowProof))
    throw new Fault("standing", "the proof of the rank is too short", "a proof is cut off");
  if (!(await isIncluded(standings.rows, rowIndex, utf8(canonical(row)), rowProof)))
    throw new Fault(
      "standing",
      "the rank and state that this file gives a run are not those that the log signed",
      "a rank or a state was altered",
    );
  const { digest, index } = row;
  const state = STATES.findIndex((name) => name === row.state);
  expectOfStanding(digest === run.digest, "the row is another run's");
  expectOfStanding(
    isCount(index) && index <= run.index && index < standings.size,
    "the row's index cannot be that of the run's first entry",
  );
  expectOfStanding(state >= 0, "the row's state is not active, superseded or retracted");
  if (!isReadable(run)) return { index: BigInt(index), state };
  const score = (state === 0 && (await scoreOf(run, standings.policy))) || undefined;
  const place = score && checkPlace(standings, row);
  const ranked = score && { group: score.group, value: score.value, ...place };
  expectOfStanding(
    canonical(row) === canonical({ digest, index, state: row.state, ...ranked }),
    "the log signed a row that the run's manifest contradicts",
  );
  return { index: BigInt(index), state, place, score };
}

/** @param {Check} check @param {Entry} run @param {Score} score as its row's policy gives it */
export async function checkMisranked(check, run, score) {
  const now = await scoreOf(run, LATEST_POLICY);
  if (now?.value !== score.value || now.isHigherBetter !== score.isHigherBetter)
    check.say(
      "finding",
      "misranked",
      `entry ${grouped(run.index)} was ranked by ranking-v1, which misreads its measurement; ` +
        "do not rely on that rank",
    );
}

/**
 * @param {Check} check @param {Standings} standings @param {string} what the log asserts
 * @param {string} [order] of the group, where that is a rank
 */
export function sayStanding(check, { size }, what, order) {
  const later = check.tree.size - size - 1n;
  Object.assign(check.facts, { standingSize: Number(size), laterEntries: Number(later) });
  const ordered = order ? `; ordered ${order}` : "";
  const rest = later > 0n ? `; ${counted(later, "later entry", "later entries")} unchecked` : "";
  const message = `the log asserts ${what} at size ${grouped(size)}${rest}${ordered}`;
  check.say(later > 0n ? "caveat" : "checked", "standing", message);
  if (order) check.say("unchecked", "rank", "that the log ranked honestly; an audit recomputes it");
}
