/** What an entry says, as far as no schema is needed: its digest, kind, references and value. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Json, JsonObject } from "./json.js" */
import { Fault, grouped, hex, sha256, textOf, utf8 } from "./bytes.js";
import { canonical, isDigest, isObject, readJson } from "./json.js";

/** @typedef {{ role: string, path: string, kinds: string[], required?: boolean }} Role */
/** @typedef {Role & { digest: string }} Reference */
/**
 * @typedef {object} Entry
 * @property {bigint} index
 * @property {Bytes} bytes
 * @property {JsonObject} manifest
 * @property {string} digest
 * @property {string} kind "unknown" unless its apiVersion is the kind's
 * @property {Reference[]} references
 */

const MAX_ENTRY = 65535;
const RUNS = ["BenchmarkRun", "ServingRun"];

/** @param {string} role @param {string[]} kinds @returns {Role} */
const optional = (role, kinds, path = `${role}Digest`) => ({ role, kinds, path: `spec.${path}` });

/** @param {string} role @param {string[]} kinds @returns {Role} */
const required = (role, kinds) => ({ ...optional(role, kinds), required: true });

/** Each kind by its apiVersion, with the references that it makes. */
const KINDS = new Map(
  Object.entries({
    "kernelindex.dev/v1alpha1": {
      SoftwareProject: [],
      OperationSpec: [],
      WorkloadCase: [optional("operation", ["OperationSpec"], "operationSpecDigest")],
      WorkloadSuite: [optional("operation", ["OperationSpec"], "operationSpecDigest")],
      ImplementationRevision: [optional("operation", ["OperationSpec"], "operation.specDigest")],
      BenchmarkProtocol: [],
      ExecutionEnvironment: [],
      BenchmarkRun: [
        required("protocol", ["BenchmarkProtocol"]),
        required("environment", ["ExecutionEnvironment"]),
        optional("implementation", ["ImplementationRevision"]),
        optional("workload", ["WorkloadCase", "WorkloadSuite"]),
      ],
      ModelRevision: [],
      ServingStackRevision: [],
      ServingConfiguration: [optional("stack", ["ServingStackRevision"])],
      ServingWorkload: [],
      ServingRun: [
        optional("model", ["ModelRevision"]),
        optional("configuration", ["ServingConfiguration"]),
        optional("workload", ["ServingWorkload"]),
      ],
    },
    "benchlog/v1": {
      Attestation: [required("subject", RUNS)],
      Correction: [required("subject", RUNS), optional("replacement", RUNS)],
      Standings: [],
      Signature: [],
    },
  }).map(([apiVersion, kinds]) => [apiVersion, new Map(Object.entries(kinds))]),
);

/** Follows keys separated by dots. @param {Json | undefined} value @param {string} path */
export const valueAt = (value, path) =>
  path.split(".").reduce((parent, key) => (isObject(parent) ? parent[key] : undefined), value);

/** @param {Json | undefined} value @param {string} path */
export function textAt(value, path) {
  const text = valueAt(value, path);
  return typeof text === "string" ? text : undefined;
}

/** @param {Json} value */
export const hashOf = async (value) => `sha256:${hex(await sha256(utf8(canonical(value))))}`;

/** @param {Entry} entry */
export const isRun = (entry) => RUNS.includes(entry.kind);

/** Whether its status says that its number counts for nothing. @param {Entry} run */
export const hasFailed = ({ kind, manifest }) =>
  textAt(manifest, "spec.status") !== (kind === "BenchmarkRun" ? "passed" : "valid");

/** @param {Entry} entry */
export const titleOf = ({ manifest }) =>
  textAt(manifest, "metadata.title") ?? textAt(manifest, "metadata.name") ?? "without a name";

/** @param {Entry} entry @param {string} role */
export const referenceOf = (entry, role) =>
  entry.references.find((reference) => reference.role === role)?.digest;

/** The manifest whose RFC 8785 form the bytes are, or null. @param {Bytes} bytes */
function readManifest(bytes) {
  const text = bytes.length <= MAX_ENTRY && textOf(bytes);
  try {
    const manifest = text && readJson(text);
    return isObject(manifest) && canonical(manifest) === text ? manifest : null;
  } catch {
    return null;
  }
}

/** @param {Bytes} bytes @param {bigint} index @returns {Promise<Entry>} */
export async function readEntry(bytes, index) {
  const place = `entry ${grouped(index)}`;
  const manifest = readManifest(bytes) ?? {};
  const { apiVersion, kind, metadata, spec } = manifest;
  const isNamed = typeof apiVersion === "string" && typeof kind === "string";
  if (!isNamed || !isObject(metadata) || !isObject(spec))
    throw new Fault("not-canonical", `${place} is in the log, but is not a canonical manifest`);
  const roles = KINDS.get(apiVersion)?.get(kind);
  const references = [];
  for (const role of roles ?? []) {
    const digest = valueAt(manifest, role.path);
    if (isDigest(digest)) references.push({ ...role, digest });
    else if (role.required) throw new Fault("missing-reference", `${place} names no ${role.role}`);
  }
  const digest = await hashOf({ apiVersion, kind, spec });
  return { index, bytes, manifest, digest, kind: roles ? kind : "unknown", references };
}

/**
 * @typedef {object} Measure
 * @property {string} metric
 * @property {string} statistic what the value really is
 * @property {string} declared what the run calls its primary statistic, which names its group
 * @property {string} unit
 * @property {number} value
 * @property {boolean} isTiming
 */

const STATISTICS = ["median", "mean", "p05", "p95", "minimum", "maximum"];

/** @param {Json | undefined} value */
const isNumber = (value) => typeof value === "number";

/** @param {Json | undefined} object @param {string} key */
const hasToken = (object, key) => /^[a-z0-9_]+$/.test(textAt(object, key) ?? "");

/** @param {Json} timing */
function isTiming(timing) {
  const latency = (/** @type {string} */ key) => valueAt(timing, `latencyNs.${key}`);
  const interval = latency("confidence95");
  return (
    hasToken(timing, "primaryStatistic") &&
    STATISTICS.map(latency).every((value) => value === undefined || isNumber(value)) &&
    isNumber(latency("median") ?? latency("mean")) &&
    (interval === undefined ||
      (Array.isArray(interval) && interval.length === 2 && interval.every(isNumber)))
  );
}

/** @param {Json} object */
const isMeasurement = (object) =>
  ["metric", "statistic", "unit"].every((key) => hasToken(object, key)) &&
  isNumber(valueAt(object, "value"));

/** A serving run has none. @param {Entry} run */
const timingOf = ({ kind, manifest }) =>
  kind === "BenchmarkRun" ? valueAt(manifest, "spec.timing") : undefined;

/**
 * Whether the members that give a run its value, group and rank have their types.
 * @param {Entry} run
 */
export function isReadable(run) {
  const spec = /** @type {JsonObject} */ (run.manifest.spec);
  const { status, workloadDigest, measurements = [] } = spec;
  const timing = timingOf(run);
  if (typeof status !== "string" || !isDigest(workloadDigest)) return false;
  if (timing !== undefined) return isTiming(timing);
  return Array.isArray(measurements) && measurements.slice(0, 1).every(isMeasurement);
}

/**
 * A timing's mean or median, else the first measurement, else null.
 * @param {Entry} run @returns {Measure | null}
 */
export function measureOf(run) {
  if (!isReadable(run)) return null;
  const timing = timingOf(run);
  if (timing === undefined) {
    const [first] = /** @type {Measure[]} */ (valueAt(run.manifest, "spec.measurements") ?? []);
    return first ? { ...first, declared: first.statistic, isTiming: false } : null;
  }
  const declared = textAt(timing, "primaryStatistic") ?? "";
  const latency = /** @type {Record<string, number>} */ (valueAt(timing, "latencyNs"));
  const isMean = !("median" in latency) || (declared === "mean" && "mean" in latency);
  const statistic = isMean ? "mean" : "median";
  const value = latency[statistic];
  return { metric: "latency", statistic, declared, unit: "ns", value, isTiming: true };
}
