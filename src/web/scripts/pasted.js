/** Finds a log's key, and digests, in a reference as it is pasted from a paper or its source. */
import { Undecided } from "./bytes.js";
import { MAX_NAME, parseTrust, readKey } from "./trust.js";

/** Stands for a hyphen at the end of a line, which is either the name's or the typesetter's. */
const BREAK = "\n";
const MAX_BREAKS = 4;
const TAIL_SIZE = "+01234567+".length + 44;

const SPELLINGS = new Map(
  Object.entries({
    "\\textunderscore": "_",
    "\\textasciitilde": "~",
    "\\slash": "/",
    "\u2010": "-",
    "\ufb00": "ff",
    "\ufb01": "fi",
    "\ufb02": "fl",
    "\ufb03": "ffi",
    "\ufb04": "ffl",
  }),
);
const MARKUP = new RegExp(
  String.raw`\\symbol\{(\d+)\}|\\(?:allowbreak|textunderscore|textasciitilde|slash|-)?|` +
    String.raw`[{}\u00a0\u00ad\u200b\u2010\ufb00-\ufb04]`,
  "g",
);

/** The text without white space and markup. @param {string} text */
const flatten = (text) =>
  text
    .replace(MARKUP, (all, code) => (code ? String.fromCharCode(code) : (SPELLINGS.get(all) ?? "")))
    .replace(/(-?)[\0- ]+/g, (_, hyphen) => (hyphen ? BREAK : ""));

/** @param {string} text */
const isKey = (text) => readKey(text).then(Boolean, () => false);

/** Each choice of the hyphens at a name's line ends. @param {string} name @returns {string[]} */
const readingsOf = (name) =>
  name.includes(BREAK)
    ? ["", "-"].flatMap((hyphen) => readingsOf(name.replace(BREAK, hyphen)))
    : [name];

/**
 * Nothing marks where a name starts, so each length is tried. The key's check digits confirm one.
 * @param {string} before @param {string} tail "+id+key"
 */
async function keyEndingIn(before, tail) {
  for (let size = 1; size <= Math.min(before.length, MAX_NAME + MAX_BREAKS); size++) {
    const name = before.slice(-size);
    if (name.split(BREAK).length > MAX_BREAKS + 1) break;
    for (const reading of readingsOf(name)) if (await isKey(reading + tail)) return reading + tail;
  }
  return null;
}

/** None if anything that looks like a key is damaged. @param {string} text */
async function keysIn(text) {
  const flat = flatten(text);
  const keys = new Set();
  for (const { index } of flat.matchAll(/\+(?:[-\n]*[0-9a-f]){8}[-\n]*\+/g)) {
    const tail = flat
      .slice(index, index + 2 * TAIL_SIZE)
      .replace(/[-\n]/g, "")
      .slice(0, TAIL_SIZE);
    const key = await keyEndingIn(flat.slice(0, index), tail);
    if (!key) return [];
    if (keys.add(key).size > 1) break;
  }
  return [...keys];
}

/**
 * A policy or a list of keys with a mistake in it must not pass for a reference, which would drop
 * its quorum. Nor may a file to be checked, whose records could hold any key. One word with no
 * markup, and no punctuation to end it, was meant to be the key itself.
 * @param {string} text
 */
async function mayBeReference(text) {
  if (
    /^[!-[\]-~]*(?<![.,;:)\]}>"'`])$/.test(text.trim()) ||
    /PRIVATE\+KEY\+|"checkpoint"/.test(text)
  )
    return false;
  let hasProse = false;
  for (const line of text.split("\n")) {
    const [first = "#", second = "", third = ""] = line.trim().match(/[^ \t]+/g) ?? [];
    const party = { log: second, witness: third }[first];
    if (first === "quorum" || (typeof party === "string" && (await isKey(party)))) return false;
    hasProse ||= !first.startsWith("#") && (second !== "" || !(await isKey(first)));
  }
  return hasProse;
}

/** Keys, a policy, or a reference that holds one key. @param {string} text */
export async function readTrust(text) {
  try {
    return await parseTrust(text);
  } catch (error) {
    const [key, other] = (await mayBeReference(text)) ? await keysIn(text) : [];
    if (other) throw new Undecided("this text holds several keys; give only the log's");
    if (!key) throw error;
    return parseTrust(key);
  }
}

/** The digests that a reference prints. @param {string} text */
export const digestsIn = (text) =>
  Array.from(
    flatten(text)
      .replaceAll(BREAK, "")
      .matchAll(/sha256(?::|%3A)([0-9a-f]{64})/gi),
    ([, digits]) => `sha256:${digits.toLowerCase()}`,
  );
