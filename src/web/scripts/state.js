/** What a file shows of a run's state and rank: from its Corrections, and from its standing. */
/** @import { Check } from "./check.js" */
/** @import { JsonObject } from "./json.js" */
/** @import { Entry } from "./record.js" */
import { Fault, grouped, hashFromBase64, utf8 } from "./bytes.js";
import { canonical, isCount } from "./json.js";
import { OBJECT, PROOF, WHOLE, readMembers } from "./members.js";
import { isIncluded } from "./merkle.js";
import { hashOf, isReadable, isRun, measureOf, referenceOf, textAt, valueAt } from "./record.js";

const POLICY = "ranking-v1";

/** In rising order of force. Below, a state is its position here. */
const STATES = ["active", "superseded", "retracted"];

/** @typedef {{ size: bigint, index: number, state: number, rank?: number, of?: number }} Row */

/** @param {unknown} condition @param {string} otherwise @returns {asserts condition} */
function expectOfStanding(condition, otherwise) {
  if (!condition) throw new Fault("standing", otherwise);
}

/** The group and value of a run that the policy ranks while it is active. @param {Entry} run */
async function contenderOf(run) {
  const spec = (/** @type {string} */ key) => textAt(run.manifest, `spec.${key}`);
  const measure = run.kind === "BenchmarkRun" && spec("status") === "passed" && measureOf(run);
  if (!measure) return null;
  const group = await hashOf({
    workload: spec("workloadDigest") ?? null,
    protocol: spec("protocolDigest"),
    environment: spec("environmentDigest"),
    metric: `${measure.metric}:${measure.declared}:${measure.unit}`,
  });
  return { group, value: measure.value };
}

/**
 * The log's word is taken for index, state, rank and of. All else follows from those and the run,
 * so the row is built again and compared.
 * @param {Entry} run @param {JsonObject} row @param {bigint} size @param {number} count
 * @returns {Promise<Row>}
 */
async function checkRow(run, row, size, count) {
  const { digest, index, rank, of } = row;
  const state = STATES.findIndex((name) => name === row.state);
  expectOfStanding(digest === run.digest, "the row is another run's");
  expectOfStanding(
    isCount(index) && index <= run.index && index < size,
    "the row's index cannot be that of the run's first entry",
  );
  expectOfStanding(state >= 0, "the row's state is not active, superseded or retracted");
  if (!isReadable(run)) return { size, index, state };
  const contender = state === 0 && (await contenderOf(run));
  let place = {};
  if (contender) {
    expectOfStanding(
      isCount(rank) && isCount(of) && rank >= 1 && rank <= of && of <= Math.min(count, 2 ** 32 - 1),
      "the run should have a rank, and the row has no possible one",
    );
    place = { rank, of };
  }
  expectOfStanding(
    canonical(row) === canonical({ digest, index, state: row.state, ...contender, ...place }),
    "the log signed a row that the run's manifest contradicts",
  );
  return { size, index, state, ...place };
}

/**
 * Null if the policy is unknown.
 * @param {Check} check @param {Entry} run @param {JsonObject} object
 */
async function checkStanding(check, run, object) {
  const { index, manifest, proof, row, rowIndex, rowProof } = readMembers(object, "the standing", {
    index: WHOLE,
    manifest: OBJECT,
    proof: PROOF,
    row: OBJECT,
    rowIndex: WHOLE,
    rowProof: PROOF,
  });
  const { kind } = await check.entry(utf8(canonical(manifest)), index, proof);
  const spec = (/** @type {string} */ key) => valueAt(manifest, `spec.${key}`);
  const [policy, count, root] = [spec("policy"), spec("count"), hashFromBase64(spec("root"))];
  expectOfStanding(
    kind === "Standings" && typeof policy === "string",
    "the standing's entry is not a Standings entry",
  );
  if (policy !== POLICY) {
    check.say("unchecked", "standing", `its policy is "${policy}"; this page knows ${POLICY}`);
    return null;
  }
  expectOfStanding(
    root && spec("size") === Number(index) && isCount(count) && count <= index,
    "a Standings entry needs a root, its own index as its size, and a count no more than that",
  );
  expectOfStanding(
    await isIncluded({ size: BigInt(count), root }, rowIndex, utf8(canonical(row)), rowProof),
    "the row is not one of those that the Standings entry signs",
  );
  return checkRow(run, row, index, count);
}

/** The state that a Correction gives. @param {Entry} correction */
const forceOf = (correction) =>
  STATES.indexOf(referenceOf(correction, "replacement") ? "superseded" : "retracted");

/** @param {Check} check @param {Entry} correction */
function sayCorrection(check, correction) {
  const state = STATES[forceOf(correction)];
  const by = referenceOf(correction, "replacement");
  const reason = textAt(correction.manifest, "spec.reason");
  check.say(
    "checked",
    "state",
    `${state}, by the Correction at index ${grouped(correction.index)}`,
  );
  check.say(
    "finding",
    state,
    `this run was ${state}${by ? ` by ${by}` : ""}${reason ? `: ${reason}` : ""}`,
  );
}

/** @param {Check} check @param {Row} row */
function sayRow(check, { size, rank, of = 0 }) {
  const later = check.tree.size - size - 1n;
  const entries = later === 1n ? "entry" : "entries";
  const when = `at size ${grouped(size)}; ${grouped(later)} later ${entries} unchecked`;
  const place = rank ? `rank ${grouped(rank)} of ${grouped(of)}` : "no rank";
  check.say("checked", "standing", `the log asserts ${place} ${when}`);
  if (rank) check.say("unchecked", "rank", "that the log ranked honestly; an audit recomputes it");
}

/** @param {Check} check @param {Entry[]} corrections @param {Row | null | undefined} row */
function sayState(check, corrections, row) {
  const cause = corrections.toSorted((a, b) => forceOf(b) - forceOf(a))[0];
  if (cause && forceOf(cause) >= (row?.state ?? 0)) {
    check.facts.state = STATES[forceOf(cause)];
    sayCorrection(check, cause);
  } else if (row) {
    const state = (check.facts.state = STATES[row.state]);
    const asserted = `the log asserts that the run was ${state} at size ${grouped(row.size)}`;
    check.say("checked", "state", asserted);
    if (row.state > 0) check.say("finding", state, `this run was ${state}`);
  } else {
    const cannot = "this file cannot show a rank or rule out a retraction";
    check.say("unchecked", "state", `unknown: without a standing, ${cannot}`);
  }
}

/** @param {Check} check @param {Entry} run @param {Row | null | undefined} row */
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

/**
 * Gives the lowest index at which the file shows the subject's digest.
 * @param {Check} check @param {Entry} subject @param {Entry[]} corrections
 * @param {JsonObject} [standing]
 */
export async function checkState(check, subject, corrections, standing) {
  expectOfStanding(isRun(subject) || !standing, "only a run has a standing");
  if (!isRun(subject)) return subject.index;
  const row = standing && (await checkStanding(check, subject, standing));
  const overriding = corrections.filter((correction) => !row || forceOf(correction) > row.state);
  expectOfStanding(
    !row || overriding.every((correction) => correction.index > row.size),
    "the log signed a row that hides an earlier Correction",
  );
  sayState(check, corrections, row);
  sayFirst(check, subject, row);
  if (!row) return subject.index;
  if (overriding.length > 0)
    check.say("unchecked", "standing", "the row is out of date: a later Correction overrides it");
  else if (!isReadable(subject))
    check.say("unchecked", "standing", "its rank: this version cannot read the run's measurement");
  else sayRow(check, row);
  return BigInt(row.index);
}
