/** The raw samples, logs and sources that records name by digest. */
/** @import { Check } from "./check.js" */
/** @import { Json } from "./json.js" */
import { counted } from "./bytes.js";
import { isDigest } from "./json.js";
import { textAt } from "./record.js";

/** The members that hold a file's digest, and those beside them that may hold its name. */
const DIGEST_KEYS = ["digest", "contentDigest", "artifactDigest"];
const NAME_KEYS = ["uri", "fileName", "path", "name"];

/** @param {Json | undefined} value @param {string} role @param {Map<string, string>} named */
function findFiles(value, role, named) {
  if (typeof value !== "object" || value === null) return;
  const name = NAME_KEYS.map((key) => textAt(value, key)).find((text) => text !== undefined);
  for (const digest of DIGEST_KEYS.map((key) => textAt(value, key)))
    if (isDigest(digest) && !named.has(digest))
      named.set(digest, name === undefined ? role : `${role} (${name})`);
  for (const [key, child] of Object.entries(value))
    findFiles(child, Array.isArray(value) ? "file" : key, named);
}

/** @param {Check} check @param {Map<string, string>} [files] the reader's, from digest to name */
export function checkFiles(check, files) {
  const named = new Map();
  for (const { manifest } of check.entries) findFiles(manifest.spec, "spec", named);
  check.facts.namedFiles = [...named.keys()];
  if (!files && named.size > 0)
    check.say(
      "unchecked",
      "files",
      `${counted(named.size, "file")} that the records name by digest`,
    );
  if (!files) return;
  if (named.size === 0)
    check.say("unchecked", "files", "the files given: no record here names any");
  for (const [digest, name] of named)
    if (files.has(digest)) check.say("checked", "file", `${name} is found: ${files.get(digest)}`);
    else check.say("finding", "file-absent", `${name} is absent: no file has the digest ${digest}`);
}
