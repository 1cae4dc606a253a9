/** One file's card on the stand-alone page: the verdict, then the result, then the checks. */
/** @import { Facts } from "./check.js" */
/** @import { Figures } from "./claim.js" */
/** @import { RowFacts } from "./table.js" */
/** @import { Caveat } from "./verdict.js" */
/** @import { Outcome } from "./verify.js" */
import { OTHER_LOG, counted, grouped } from "./bytes.js";
import { directionText, placeText } from "./policy.js";
import { disclosure, element, stepLists, verdictHeading } from "./report.js";
import { againstText, speedupText } from "./table.js";

const OPEN_ROWS = 12;

/** @param {string} number @param {string} words */
const headline = (number, words) =>
  element("p", "headline", element("strong", "", number), " ", element("span", "", words));

/** Those that have a value. @param {Record<string, string | undefined | false>} values by label */
const factList = (values) =>
  element(
    "ul",
    "rows facts",
    ...Object.entries(values).flatMap(([label, value]) =>
      value ? element("li", "", element("span", "label", label), element("span", "", value)) : [],
    ),
  );

/** @param {Facts} facts */
const whenText = ({ standingSize = 0 }) => `when the log held ${grouped(standingSize)} entries`;

/** Only those that can be taken for authors. @param {Facts} facts */
const signersText = ({ signers = [] }) =>
  signers
    .filter(({ doubt }) => !doubt)
    .map(({ fingerprint, name, witnessed }) =>
      [name ? `${name} (${fingerprint})` : fingerprint, witnessed ?? []].flat().join(" by "),
    )
    .join("; ");

/** @param {Facts} facts */
function recordView(facts) {
  const { labels = {}, place } = facts;
  return [
    labels.value ? headline(labels.value, labels.metric ?? "") : [],
    factList({
      Rank: place
        ? `${placeText(place)}, ${directionText(place)}, ${whenText(facts)}`
        : facts.state && "none in this file",
      Workload: labels.workload,
      GPU: labels.hardware,
      Kernel: labels.implementation,
      Correctness: labels.isUnasserted && "not checked: the harness compared no outputs",
      Title: facts.title,
      "Signed by": signersText(facts),
      Log: facts.origin,
      Digest: facts.digest,
    }),
  ].flat();
}

/** @param {string} label @param {string | undefined} text @param {(string | false)[]} notes */
function cell(label, text = "", notes = []) {
  const small = notes.filter(Boolean).map((note) => element("small", "", `${note}`));
  const made = element("td", isNumeric(label) ? "numeric" : "long", text, ...small);
  made.dataset.label = label.toLowerCase();
  return made;
}

/** @param {string} label */
const isNumeric = (label) => label !== "Workload" && label !== "Baseline";

/** @typedef {Partial<Record<"implementation" | "hardware" | "metric", string>>} Shared */

/** @param {RowFacts} row @param {Shared} shared by all rows @param {boolean} isPaired */
function cellsOf({ run, baseline, speedup, loses }, shared, isPaired) {
  const differing = /** @type {const} */ (["implementation", "hardware", "metric"]).map(
    (key) => !shared[key] && (run[key] ?? false),
  );
  const own = [
    cell("Workload", run.workload, [differing.filter(Boolean).join(" · ")]),
    cell("Result", run.value, [placeText(run.place)]),
  ];
  if (!isPaired) return own;
  return [
    ...own,
    cell("Baseline", baseline ? baseline.implementation : "none"),
    cell("Its result", baseline?.value, [baseline ? placeText(baseline.place) : false]),
    cell("Speed-up", speedup ? speedupText(speedup) : "", [Boolean(loses) && "a loss"]),
  ];
}

/** @param {RowFacts[]} rows @param {Shared} shared @param {boolean} isPaired */
function rowTable(rows, shared, isPaired) {
  const labels = [
    "Workload",
    "Result",
    ...(isPaired ? ["Baseline", "Its result", "Speed-up"] : []),
  ];
  const headings = labels.map((label) => element("th", isNumeric(label) ? "numeric" : "", label));
  const lines = rows.map((row) => element("tr", "", ...cellsOf(row, shared, isPaired)));
  const head = element("thead", "", element("tr", "", ...headings));
  return element("table", "", head, element("tbody", "", ...lines));
}

/** @param {Facts} facts @param {Figures} table @param {RowFacts[]} rows */
function tableView(facts, table, rows) {
  /** The text that every row has. @param {(row: RowFacts) => string | undefined} textOf */
  const common = (textOf) => (new Set(rows.map(textOf)).size === 1 ? textOf(rows[0]) : undefined);
  const shared = {
    implementation: common(({ run }) => run.implementation),
    hardware: common(({ run }) => run.hardware),
    metric: common(({ run }) => `${run.metric}, ${directionText(run.place)}`),
  };
  const firsts = rows.filter(({ run }) => run.place.rank === 1);
  const ties = firsts.filter(({ run }) => (run.place.tied ?? 1) > 1).length;
  const unasserted = rows.filter(({ run }) => run.isUnasserted).length;
  const { speedup, worst, unpaired } = table;
  return [
    speedup
      ? headline(speedupText(speedup), `speed-up against ${againstText(table)}`)
      : headline(counted(rows.length, "row"), "with no baseline"),
    factList({
      Mean:
        worst !== null &&
        `geometric, over ${counted(rows.length - unpaired, "row")}; worst ${speedupText(worst)}, ` +
          counted(table.losses, "loss", "losses") +
          (unpaired ? `; ${counted(unpaired, "more row has", "more rows have")} no rival` : ""),
      Rank:
        `first in ${grouped(firsts.length)} of ${counted(rows.length, "row")}` +
        `${ties ? ` (shared in ${grouped(ties)})` : ""}, ${whenText(facts)}`,
      GPU: shared.hardware ?? "several; see the rows",
      Kernel: shared.implementation ?? "several; see the rows",
      Metric: shared.metric ?? "several; see the rows",
      Correctness: unasserted > 0 && `not checked in ${counted(unasserted, "row")}`,
      "Signed by": signersText(facts),
      Log: facts.origin,
      Digest: facts.digest,
    }),
    disclosure(`The ${counted(rows.length, "row")}`, rows.length <= OPEN_ROWS, [
      rowTable(rows, shared, speedup !== null),
    ]),
  ];
}

/** @typedef {{ name: string, outcome: Outcome, caveats: Caveat[] }} Checked */

/** @param {Checked} file @param {boolean} isAlone so that there is room for every check */
export function cardOf({ name, outcome, caveats }, isAlone) {
  const { facts } = outcome;
  const card = element(
    "section",
    `card${caveats[0]?.isGrave ? " void" : ""}`,
    element("p", "eyebrow", name),
    verdictHeading(outcome, "Verified", caveats),
    ...caveats.map(({ advice }) => element("p", "notice", advice)),
  );
  const steps = stepLists(outcome, { open: isAlone });
  if (outcome.result === "fails" && outcome.cause !== OTHER_LOG)
    card.append(element("p", "", "Do not rely on this file."), ...steps);
  else if (outcome.result !== "holds") card.append(...steps);
  else
    card.append(
      ...(facts.table && facts.rows
        ? tableView(facts, facts.table, facts.rows)
        : recordView(facts)),
      disclosure("Checked", isAlone, steps.slice(0, 1)),
      ...steps.slice(1),
    );
  return card;
}
