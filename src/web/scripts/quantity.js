/** Values, units and the names of metrics, as people write them. */
/** @import { Measure } from "./record.js" */

const SYMBOLS = new Map([
  ["us", "µs"],
  ["x", "×"],
  ["percent", "%"],
  ...`B kB MB GB TB KiB MiB GiB TiB Mbps Gbps FLOP GFLOP TFLOP
      FLOPS kFLOPS MFLOPS GFLOPS TFLOPS PFLOPS GOPS TOPS QPS`
    .split(/\s+/)
    .map((symbol) => /** @type {const} */ ([symbol.toLowerCase(), symbol])),
]);

/** "tokens/s" @param {string} unit */
function unitText(unit) {
  const name = unit.replace(/(?<=.)_(per_s|per_sec|per_second|s)$/, "");
  return `${SYMBOLS.get(name) ?? name.replaceAll("_", " ")}${name === unit ? "" : "/s"}`;
}

/** "551.7 µs" @param {Measure} measure */
export function quantityText({ unit, value }) {
  const nanoseconds = unit === "s" ? value * 1e9 : value;
  if ((unit !== "ns" && unit !== "s") || nanoseconds < 100) return `${value} ${unitText(unit)}`;
  const step = [1e3, 1e6, 1e9].filter((limit) => nanoseconds >= limit).length;
  const scaled = nanoseconds / 1000 ** step;
  const digits = scaled.toFixed(step === 0 ? 0 : scaled < 10 ? 2 : 1);
  return `${digits} ${["ns", "µs", "ms", "s"][step]}`;
}

/** "median latency". A statistic that says nothing is left out. @param {Measure} measure */
export function metricText({ metric, statistic }) {
  const name = metric.replace(/(?<=.)_(ns|us|ms|tps|qps|rps)$/, "").replaceAll("_", " ");
  return ["unspecified", "reported"].includes(statistic) ? name : `${statistic} ${name}`;
}
