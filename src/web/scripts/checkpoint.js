/** Checkpoints: c2sp.org/signed-note, tlog-checkpoint and tlog-cosignature. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Tree } from "./merkle.js" */
import { CUT_OFF, Fault, bigEndian, decimal, hex, utf8 } from "./bytes.js";
import { fromBase64, hashFromBase64 } from "./bytes.js";
import { isSigned } from "./ed25519.js";

/** @typedef {{ text: string, name: string, id: string, isWitness: boolean, publicKey: Bytes }} Key */
/** @typedef {{ name: string, id: string, body: Bytes }} Signature */
/** @typedef {{ origin: string, tree: Tree, text: string, signatures: Signature[] }} Checkpoint */

const MAX_NOTE = 2 ** 20;
const MAX_SIGNATURES = 100;

/** @param {string} name */
export const isKeyName = (name) => /^[^\0-\x1f\p{White_Space}+]+$/u.test(name);

/** @param {string} cause */
const malformed = (cause) => new Fault("checkpoint", `not a checkpoint: ${cause}`);

/** @param {string} line @returns {Signature} */
function readSignature(line) {
  const [, name = "", encoded] = /^— ([^ ]*) ([^ ]*)$/.exec(line) ?? [];
  const bytes = fromBase64(encoded);
  if (!isKeyName(name) || !bytes || bytes.length <= 4)
    throw malformed("a signature line is damaged");
  return { name, id: hex(bytes.slice(0, 4)), body: bytes.slice(4) };
}

/** Reads the form; nothing in it is trusted yet. @param {string} note @returns {Checkpoint} */
export function readCheckpoint(note) {
  if (utf8(note).length > MAX_NOTE) throw malformed("it is larger than the limit of 1 MiB");
  if (/[\0-\t\v-\x1f]/.test(note)) throw malformed("it holds control characters");
  const text = note.slice(0, note.indexOf("\n\n") + 1);
  const [origin, sizeLine = "", rootLine] = text.split("\n");
  const [size, root] = [decimal(sizeLine), hashFromBase64(rootLine)];
  if (!origin || size === null || !root)
    throw malformed("expected an origin, a tree size, a root hash and a blank line");
  const lines = note.slice(text.length + 1).split("\n");
  if (lines.pop() !== "" || lines.length === 0 || lines.length > MAX_SIGNATURES)
    throw malformed(`it does not end in 1 to ${MAX_SIGNATURES} whole signature lines`);
  return { origin, tree: { size, root }, text, signatures: lines.map(readSignature) };
}

/**
 * The time that a signature states, 0 for a log's own; null if it does not verify.
 * @param {Key} key @param {string} text @param {Bytes} body
 */
async function signedTime(key, text, body) {
  if (!key.isWitness) return (await isSigned(key.publicKey, utf8(text), body)) ? 0n : null;
  const time = bigEndian(body.slice(0, 8));
  const message = utf8(`cosignature/v1\ntime ${time}\n${text}`);
  const isValid = await isSigned(key.publicKey, message, body.slice(8));
  return isValid && time > 0n && time < 2n ** 63n ? time : null;
}

/**
 * The time of the first signature by `key`, or null if it has made none. Every line that bears the
 * key's name and id must verify. A log's key counts only for the origin that it names.
 * @param {Checkpoint} checkpoint @param {Key} key
 */
export async function findSignature(checkpoint, key) {
  if (!key.isWitness && key.name !== checkpoint.origin) return null;
  let first = null;
  for (const { name, id, body } of checkpoint.signatures) {
    if (name !== key.name || id !== key.id) continue;
    const time = await signedTime(key, checkpoint.text, body);
    if (time === null)
      throw new Fault(
        "signature",
        `the signature of ${name}+${id} does not verify: the checkpoint was altered`,
        body.length < 64 ? CUT_OFF : undefined,
      );
    first ??= time;
  }
  return first;
}
