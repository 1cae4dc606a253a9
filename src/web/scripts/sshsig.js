/** SSH signatures (OpenSSH's PROTOCOL.sshsig), in the one form that benchlog accepts. */
/** @import { Bytes } from "./bytes.js" */
import { concat, hex, sha256, utf8 } from "./bytes.js";
import { isSigned, isValidKey } from "./ed25519.js";

export const SSH_NAMESPACE = "benchlog";
export const SSH_KEY_TYPE = "ssh-ed25519";

/** RFC 4251, 5, for fewer than 256 bytes. @param {...(Bytes | string)} strings */
const sshStrings = (...strings) =>
  concat(
    ...strings
      .map((string) => (typeof string === "string" ? utf8(string) : string))
      .flatMap((bytes) => [[0, 0, 0, bytes.length], bytes]),
  );

/** Null for another type. @param {Bytes} blob what a public key's line holds in base64 */
export function readSshKey(blob) {
  const key = blob.slice(-32);
  return key.length === 32 && hex(blob) === hex(sshStrings(SSH_KEY_TYPE, key)) ? key : null;
}

/** As ssh-keygen -l prints it. @param {Bytes} key */
export async function fingerprintOf(key) {
  const hash = await sha256(sshStrings(SSH_KEY_TYPE, key));
  return `SHA256:${btoa(String.fromCharCode(...hash)).replace("=", "")}`;
}

/**
 * The key that signed `message`, or null. Every field but the key and the signature is fixed, so
 * the blob is written again from those two and compared.
 * @param {Bytes} blob @param {Bytes} message
 */
export async function sshSignerOf(blob, message) {
  const start = concat(utf8("SSHSIG"), [0, 0, 0, 1]);
  const keyAt = start.length + sshStrings(sshStrings(SSH_KEY_TYPE, "")).length;
  const [key, signature] = [blob.slice(keyAt, keyAt + 32), blob.slice(-64)];
  const fields = sshStrings(SSH_NAMESPACE, "", "sha512");
  const [keyField, signatureField] = [key, signature].map((bytes) =>
    sshStrings(sshStrings(SSH_KEY_TYPE, bytes)),
  );
  if (hex(blob) !== hex(concat(start, keyField, fields, signatureField))) return null;
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-512", message));
  const signed = concat(utf8("SSHSIG"), fields, sshStrings(hash));
  return isValidKey(key) && (await isSigned(key, signed, signature)) ? key : null;
}
