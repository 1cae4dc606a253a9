/** What a reader is told of a run, from the entries that the file has proven. */
/** @import { Entries } from "./entries.js" */
/** @import { Entry } from "./record.js" */
import { counted } from "./bytes.js";
import { followRole, isUnasserted } from "./entries.js";
import { canonical, isObject } from "./json.js";
import { shownMeasureOf } from "./policy.js";
import { metricText, quantityText } from "./quantity.js";
import { referenceOf, textAt, titleOf, valueAt } from "./record.js";

export const UNCHECKED_TITLES =
  "the titles of workloads and kernels: anyone can log those records again under other titles";

/**
 * "rows=1024". An axis that the operation fixes is left out, unless all are.
 * @param {Entry} workload @param {Entry | undefined} operation
 */
function shapeOf({ manifest }, operation) {
  const [cases, axes] = [valueAt(manifest, "spec.cases"), valueAt(manifest, "spec.axes")];
  if (Array.isArray(cases)) return counted(cases.length, "case");
  const all = isObject(axes) ? Object.entries(axes) : [];
  const varying = all.filter(
    ([name]) => textAt(operation?.manifest, `spec.axes.${name}.role`) !== "constant",
  );
  return (varying.length > 0 ? varying : all)
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : canonical(value)}`)
    .join(", ");
}

/** @param {Entries} entries @param {Entry} run */
function workloadOf(entries, run) {
  const workload = followRole(entries, run, "workload");
  if (!workload) return "not shown in this file";
  const operation = followRole(entries, workload, "operation");
  const shape = shapeOf(workload, operation);
  return [titleOf(shape && operation ? operation : workload), shape].filter(Boolean).join(", ");
}

/**
 * Whoever has seen a run can log the implementation that it lacks, under any title.
 * @param {Entries} entries @param {Entry} run @param {bigint} first
 */
function kernelOf(entries, run, first) {
  const kernel = followRole(entries, run, "implementation");
  if (kernel && kernel.index < first) return titleOf(kernel);
  return referenceOf(run, "implementation")?.slice(0, "sha256:".length + 12);
}

/** @param {Entries} entries @param {Entry} run @param {bigint} first the index of its first entry */
export function labelsOf(entries, run, first) {
  const measure = shownMeasureOf(run);
  const machine = followRole(entries, run, "environment");
  return {
    value: measure ? quantityText(measure) : undefined,
    metric: measure ? metricText(measure) : undefined,
    workload: workloadOf(entries, run),
    implementation: kernelOf(entries, run, first),
    hardware: machine
      ? textAt(machine.manifest, "spec.hardware.product")
      : run.kind === "ServingRun"
        ? textAt(run.manifest, "spec.topology.acceleratorModel")
        : undefined,
    isUnasserted: isUnasserted(entries, run),
  };
}

/** @typedef {Partial<ReturnType<typeof labelsOf>>} Labels */
