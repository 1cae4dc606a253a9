/** Checks a citation, a .tlog-proof or a checkpoint, in the order of spec/verifying.md. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Facts, Line } from "./check.js" */
/** @import { Trust } from "./trust.js" */
import { Fault, Undecided, decimal, fromBase64, textOf } from "./bytes.js";
import { Check } from "./check.js";
import { checkCitation } from "./citation.js";
import { readJson } from "./json.js";
import { readProof } from "./members.js";
import { textAt } from "./record.js";
import { checkState } from "./state.js";
import { readTrust } from "./trust.js";

export const MAX_FILE = 4 * 2 ** 20;
const CITATION = "benchlog-citation/v1";
const INCLUSION = "c2sp.org/tlog-proof@v1";

/** @param {Check} check @param {Trust} trust @param {string} text */
async function checkInclusion(check, trust, text) {
  const end = text.indexOf("\n\n");
  const [, extraLine = "", indexLine = "", ...hashes] = text.slice(0, Math.max(end, 0)).split("\n");
  const bytes = extraLine.startsWith("extra ") && fromBase64(extraLine.slice("extra ".length));
  const index = indexLine.startsWith("index ") ? decimal(indexLine.slice("index ".length)) : null;
  const proof = readProof(hashes);
  if (!bytes || index === null || !proof)
    throw new Fault("format", 'expected "extra" with the entry, "index", hashes and a blank line');
  await check.head(trust, text.slice(end + 2));
  const entry = await check.entry(bytes, index, proof);
  check.say("checked", "inclusion", "the entry is in the signed tree");
  check.subject(entry);
  if (entry.references.length > 0)
    check.say("unchecked", "references", "not shown: a proof holds one entry");
  await checkState(check, entry, []);
}

/** Undoes what saving does to a file: CRLF, and blank lines around it. @param {string} saved */
function restore(saved) {
  let end = saved.length;
  while (end > 0 && " \t\n\v\f\r".includes(saved[end - 1])) end--;
  return `${saved.slice(0, end).replace(/^[ \t-\r]+/, "")}\n`.replaceAll("\r\n", "\n");
}

/** @param {Check} check @param {Trust} trust @param {Bytes} file */
async function checkFile(check, trust, file) {
  if (file.length > MAX_FILE) throw new Fault("limit", "larger than the limit of 4 MiB");
  const saved = textOf(file)?.replace(/^\ufeff/, "");
  if (saved === undefined)
    throw new Fault(file[0] === 0x7b ? "json" : "format", "the file is not UTF-8; save it as that");
  const text = restore(saved);
  const json = text.startsWith("{") ? readJson(saved) : null;
  const stamp = json ? (textAt(json, "format") ?? "") : text.slice(0, text.indexOf("\n"));
  if (stamp === CITATION) return checkCitation(check, trust, json);
  if (stamp === INCLUSION) return checkInclusion(check, trust, text);
  if ([CITATION, INCLUSION].some((known) => stamp.startsWith(known.slice(0, -1))))
    throw new Fault("version", `the format is ${stamp.slice(0, 64)}; get a newer verifier`);
  if (/^benchlog-(consistency|evidence)\//.test(stamp))
    throw new Undecided("this page checks citations and proofs; give this file to benchlog-verify");
  if (json || !text.includes("\n\n— "))
    throw new Fault("format", "not a citation or a proof; a record's page offers its citation");
  return check.head(trust, text);
}

/**
 * @typedef {object} Outcome
 * @property {"holds" | "fails" | "undecided"} result
 * @property {Line[]} lines
 * @property {Facts} facts empty unless it holds
 */

/**
 * What held before the fault is left out, lest it be quoted.
 * @param {Fault} fault @returns {Outcome}
 */
export const failure = ({ code, message }) => ({
  result: "fails",
  lines: [{ verdict: "fault", code, message }],
  facts: {},
});

/** @param {Bytes} file @param {string} trustText @returns {Promise<Outcome>} */
export async function verify(file, trustText) {
  const check = new Check();
  try {
    await checkFile(check, await readTrust(trustText), file);
    check.say("unchecked", "since", "what the log has done since this checkpoint");
    return { result: "holds", lines: check.lines, facts: check.facts };
  } catch (error) {
    if (!(error instanceof Fault)) {
      const message = error instanceof Undecided ? error.message : String(error);
      return {
        result: "undecided",
        lines: [{ verdict: "unchecked", code: "", message }],
        facts: {},
      };
    }
    return failure(error);
  }
}
