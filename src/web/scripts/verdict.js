/** An outcome in a reviewer's words: why a file failed, and what a file that holds leaves open. */
/** @import { Outcome } from "./verify.js" */
import { CUT_OFF, counted, grouped } from "./bytes.js";

/** By the fault's code, unless the fault names a closer one. */
const CAUSES = new Map(
  Object.entries({
    limit: "the file is too large",
    json: CUT_OFF,
    checkpoint: CUT_OFF,
    format: "the file is not a proof, or is not whole",
    version: "the file needs a newer verifier",
    signature: "what the log signed was altered",
    quorum: "too few of your witnesses have signed",
    inclusion: "a record was altered",
    standing: "the rank or the state cannot be true",
    table: "the table does not prove what it claims",
    author: "a signature does not count",
    rank: "the rank is not the one that you expect",
    digest: "the digest is not the one that you expect",
    speedup: "the speed-up is not the one that you expect",
  }),
);

/** @param {Outcome} outcome one that fails */
export const causeOf = ({ cause, lines }) =>
  cause ?? CAUSES.get(lines[0].code) ?? "the file’s records do not fit together";

/**
 * @typedef {object} Caveat
 * @property {string} but what follows "Verified, but" in a heading
 * @property {string} advice
 * @property {boolean} [isGrave] the file holds, but proves no result that stands
 */

const ASK_THE_LOG = "“benchlog verify --log” asks the log itself.";

/** @param {Outcome} outcome @returns {Generator<Caveat>} */
function* runCaveats({ facts: { state, correction, status, hasFailed } }) {
  if (state === "retracted" || state === "superseded")
    yield { but: state, advice: `This run was ${correction ?? state}.`, isGrave: true };
  if (hasFailed)
    yield {
      but: "the run did not pass",
      advice: `Its status is ${status}, so its number counts for nothing.`,
      isGrave: true,
    };
  if (state === "unknown")
    yield {
      but: "this file cannot show whether the run was retracted",
      advice:
        "It proves no rank, and no retraction would show in it. To find out, ask for a citation " +
        `with a standing, or look up the run’s digest on the log’s own pages. ${ASK_THE_LOG}`,
      isGrave: true,
    };
}

/** By a finding's code. */
const FINDINGS = new Map(
  Object.entries({
    relabel: {
      but: "under another title than the run’s own",
      advice: "The run was in the log before this entry, whose title and authors may be anyone’s.",
      isGrave: true,
    },
    misranked: {
      but: "ranked by a rule that misreads it",
      advice: "Do not rely on a rank in this file. Ask for one made under ranking-v2.",
      isGrave: true,
    },
    "operation-mismatch": {
      but: "a kernel and its workload do not match",
      advice: "An implementation and its workload are of different operations.",
    },
    unresolved: {
      but: "a record refers to one of the wrong kind",
      advice: "A record names another, such as its workload, that cannot be one.",
    },
    "file-absent": {
      but: "files that it names are missing",
      advice:
        "A sample, log or source that a record names is not among your files, or was changed.",
    },
  }),
);

/** The gravest first. @param {Outcome} outcome @returns {Caveat[]} */
export function caveatsOf(outcome) {
  const { laterEntries = 0, standingSize = 0 } = outcome.facts;
  const codes = outcome.lines.flatMap(({ verdict, code }) => (verdict === "finding" ? code : []));
  const later = {
    but: `${counted(laterEntries, "later entry is", "later entries are")} not checked`,
    advice:
      `This is how things stood when the log held ${grouped(standingSize)} entries. It had grown ` +
      `by the time this file was made, perhaps by a retraction or a better run. ${ASK_THE_LOG}`,
  };
  return [
    ...runCaveats(outcome),
    ...[...FINDINGS].flatMap(([code, caveat]) => (codes.includes(code) ? caveat : [])),
    ...(laterEntries > 0 ? [later] : []),
  ];
}
