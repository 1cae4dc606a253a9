/** Checks a citation, a table, a .tlog-proof or a checkpoint, in the order of spec/verifying.md. */
/** @import { Author } from "./authors.js" */
/** @import { Bytes } from "./bytes.js" */
/** @import { Facts, Line } from "./check.js" */
/** @import { Trust } from "./trust.js" */
import { CUT_OFF, Fault, Undecided, decimal, fromBase64, textOf } from "./bytes.js";
import { Check } from "./check.js";
import { CITATION, SIGNED_CITATION, checkCitation } from "./citation.js";
import { checkFiles } from "./files.js";
import { readJson } from "./json.js";
import { readProof } from "./members.js";
import { readTrust } from "./pasted.js";
import { textAt } from "./record.js";
import { checkAuthor } from "./signers.js";
import { checkState } from "./state.js";
import { TABLE, checkSpeedup, checkTable } from "./table.js";

/** That of a table. Any other file has MAX_DOCUMENT. */
export const MAX_FILE = 32 * 2 ** 20;
const MAX_DOCUMENT = 4 * 2 ** 20;
const INCLUSION = "c2sp.org/tlog-proof@v1";

/** @param {Check} check @param {string} text */
async function checkInclusion(check, text) {
  const end = text.indexOf("\n\n");
  const [, extraLine = "", indexLine = "", ...hashes] = text.slice(0, Math.max(end, 0)).split("\n");
  const bytes = extraLine.startsWith("extra ") && fromBase64(extraLine.slice("extra ".length));
  const index = indexLine.startsWith("index ") ? decimal(indexLine.slice("index ".length)) : null;
  const proof = readProof(hashes);
  if (!bytes || index === null || !proof)
    throw new Fault("format", "the proof lacks its entry, index, hashes or checkpoint", CUT_OFF);
  await check.head(text.slice(end + 2));
  const entry = await check.entry(bytes, index, proof);
  check.say("checked", "inclusion", "the entry is in that log, unaltered");
  check.entries = [entry];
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

/** @param {Bytes} file @param {boolean} isTable */
function checkSize(file, isTable) {
  if (file.length > (isTable ? MAX_FILE : MAX_DOCUMENT))
    throw new Fault("limit", "larger than the limit of 4 MiB, or of 32 MiB for a table");
}

/** @param {Check} check @param {Bytes} file @returns {Promise<Facts["format"]>} */
async function checkFile(check, file) {
  checkSize(file, /"(benchlog-table\/v1|claim)"/.test(new TextDecoder().decode(file)));
  const saved = textOf(file)?.replace(/^\ufeff/, "");
  if (saved === undefined)
    throw new Fault(file[0] === 0x7b ? "json" : "format", "the file is not UTF-8 text", CUT_OFF);
  const text = restore(saved);
  const json = text.startsWith("{") ? readJson(saved) : null;
  const stamp = json ? (textAt(json, "format") ?? "") : text.slice(0, text.indexOf("\n"));
  checkSize(file, stamp === TABLE);
  if (stamp === CITATION || stamp === SIGNED_CITATION)
    return checkCitation(check, json).then(() => "citation");
  if (stamp === TABLE) return checkTable(check, json).then(() => "table");
  if (stamp === INCLUSION) return checkInclusion(check, text).then(() => "inclusion");
  if ([CITATION, TABLE, INCLUSION].some((known) => stamp.startsWith(known.slice(0, -1))))
    throw new Fault("version", `the format is ${stamp.slice(0, 64)}; get a newer verifier`);
  if (/^benchlog-(consistency|evidence)\//.test(stamp))
    throw new Undecided("this page checks citations and proofs; give this file to benchlog-verify");
  if (json || !text.includes("\n\n— "))
    throw new Fault("format", "not a citation, a table or a proof; ask the authors for one");
  return check.head(text).then(() => "checkpoint");
}

/**
 * @typedef {object} Options as benchlog-verify's. An expectation fails where it does not apply.
 * @property {Author[]} [authors]
 * @property {string[]} [expectAuthors] names or fingerprints
 * @property {number} [expectRank]
 * @property {string} [expectDigest]
 * @property {number} [expectSpeedup]
 * @property {Map<string, string>} [files] the reader's, from digest to name
 */

/** @param {Check} check @param {Options} options */
function checkExpected(check, { expectRank, expectDigest, expectSpeedup, expectAuthors = [] }) {
  const { digest, place } = check.facts;
  if (expectRank !== undefined) {
    const shown = place ? `rank ${place.rank}` : "no rank";
    if (place?.rank !== expectRank)
      throw new Fault("rank", `expected rank ${expectRank}, but the file shows ${shown}`);
    const shared = (place.tied ?? 1) > 1 ? ", but it is shared" : "";
    check.say("checked", "expected", `${shown} is the one asked for${shared}`);
  }
  if (expectDigest !== undefined) {
    const expected = expectDigest.toLowerCase().replace(/\s/g, "");
    if (!digest || (digest !== expected && digest !== `sha256:${expected}`))
      throw new Fault("digest", `expected the digest ${expected}, but it is ${digest ?? "none"}`);
    check.say("checked", "expected", "the digest is the one asked for");
  }
  if (expectSpeedup !== undefined) checkSpeedup(check, expectSpeedup);
  for (const who of expectAuthors) checkAuthor(check, who);
}

/**
 * @typedef {object} Outcome
 * @property {"holds" | "fails" | "undecided"} result
 * @property {Line[]} lines
 * @property {Facts} facts empty unless it holds
 * @property {string} [cause] of a fault, in a reviewer's words
 */

/**
 * What held before the fault is left out, lest it be quoted.
 * @param {Fault} fault @returns {Outcome}
 */
export const failure = ({ code, message, cause }) => ({
  result: "fails",
  cause,
  lines: [{ verdict: "fault", code, message }],
  facts: {},
});

/** @param {unknown} reason @returns {Outcome} */
export function undecided(reason) {
  const message = reason instanceof Undecided ? reason.message : String(reason);
  return { result: "undecided", lines: [{ verdict: "unchecked", code: "", message }], facts: {} };
}

/**
 * @param {Bytes} file @param {Trust | string} trust @param {Options} options
 * @returns {Promise<Outcome>}
 */
export async function verify(file, trust, options = {}) {
  try {
    const parsed = typeof trust === "string" ? await readTrust(trust) : trust;
    const check = new Check(parsed, options.authors ?? []);
    check.facts.format = await checkFile(check, file);
    checkExpected(check, options);
    checkFiles(check, options.files);
    check.say(
      "unchecked",
      "since",
      "what the log has added since, such as a retraction or a better run",
    );
    return { result: "holds", lines: check.lines, facts: check.facts };
  } catch (error) {
    return error instanceof Fault ? failure(error) : undecided(error);
  }
}
