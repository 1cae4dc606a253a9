/** The ranking policies, as far as one run shows them: its value, direction and group. */
/** @import { Entry, Measure } from "./record.js" */
import { grouped } from "./bytes.js";
import { hashOf, measureOf, textAt, valueAt } from "./record.js";

/**
 * @typedef {object} Policy
 * @property {boolean} hasPositions whether a ranked row has `position` and `tied`
 * @property {(run: Entry) => Measure | null} measure what it ranks a passed run by, if anything
 * @property {(measure: Measure) => boolean} isHigherBetter
 */
/** @typedef {{ rank: number, of: number, position?: number, tied?: number }} Place */

const TAILS = ["p05", "p95", "minimum", "maximum"];
const TIME_UNITS = ["ns", "us", "ms", "s"];
const RATE_UNIT = new RegExp(
  "^(x|qps|tps|[kmgtp]?flops|[gt]ops|[kmg]?bps)$|_per_(s|sec|second)$|" +
    "^([kmgt]i?b|b|bytes|[gt]?flop|ops|it|items|images|samples|tokens|queries|requests)_s$",
);
const RATE_METRIC = /(^|_)(throughput|goodput|bandwidth|speedup)(_|$)/;

/** The statistic that a run calls primary, or null if it lacks that. @param {Entry} run */
function primaryOf(run) {
  const measure = measureOf(run);
  if (!measure?.isTiming || !TAILS.includes(measure.declared)) return measure;
  const value = valueAt(run.manifest, `spec.timing.latencyNs.${measure.declared}`);
  return typeof value === "number" ? { ...measure, statistic: measure.declared, value } : null;
}

/** The value to show of a run, ranked or not. @param {Entry} run */
export const shownMeasureOf = (run) => primaryOf(run) ?? measureOf(run);

/** @type {Policy} */
export const LATEST_POLICY = {
  hasPositions: true,
  measure(run) {
    const measure = primaryOf(run);
    return measure && TIME_UNITS.includes(measure.unit) && measure.value <= 0 ? null : measure;
  },
  isHigherBetter: ({ metric, unit }) =>
    !TIME_UNITS.includes(unit) && (RATE_UNIT.test(unit) || RATE_METRIC.test(metric)),
};

/** @type {Map<string, Policy>} */
export const POLICIES = new Map([
  ["ranking-v1", { hasPositions: false, measure: measureOf, isHigherBetter: () => false }],
  ["ranking-v2", LATEST_POLICY],
]);

/** @typedef {{ group: string, value: number, isHigherBetter: boolean, measure: Measure }} Score */

/**
 * Null unless the policy ranks the run while it is active.
 * @param {Entry} run @param {Policy} policy @returns {Promise<Score | null>}
 */
export async function scoreOf(run, policy) {
  const spec = (/** @type {string} */ key) => textAt(run.manifest, `spec.${key}`);
  const measure = run.kind === "BenchmarkRun" && spec("status") === "passed" && policy.measure(run);
  if (!measure) return null;
  const group = await hashOf({
    workload: spec("workloadDigest"),
    protocol: spec("protocolDigest"),
    environment: spec("environmentDigest"),
    metric: `${measure.metric}:${measure.declared}:${measure.unit}`,
  });
  return { group, value: measure.value, isHigherBetter: policy.isHigherBetter(measure), measure };
}

/** "rank 2 of 3" @param {Place} place */
export function placeText({ rank, of, position = 0, tied = 1 }) {
  const plain = `rank ${grouped(rank)} of ${grouped(of)}`;
  return tied > 1
    ? `shared ${plain} (${grouped(tied)} tied, position ${grouped(position)})`
    : plain;
}

/** @param {{ isHigherBetter: boolean }} order */
export const directionText = (order) => `${order.isHigherBetter ? "highest" : "lowest"} first`;
