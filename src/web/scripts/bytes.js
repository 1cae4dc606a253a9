/** Bytes, their text forms, and the two ways that a check can end early. */

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** The file cannot be trusted. */
export class Fault extends Error {
  /**
   * @param {string} code @param {string} message
   * @param {string} [cause] in a reviewer's words, where the code alone would mislead
   */
  constructor(code, message, cause) {
    super(message);
    this.code = code;
    this.cause = cause;
  }
}

export const CUT_OFF = "the file is cut off or damaged";
/** The one cause that says nothing against the file. */
export const OTHER_LOG = "the key is for another log";

/** Nothing was decided: the key is unusable, or this browser lacks an algorithm. */
export class Undecided extends Error {}

/** @param {string} text @returns {Bytes} */
export const utf8 = (text) => new TextEncoder().encode(text);

/** Null unless the bytes are UTF-8. A byte order mark is kept. @param {Bytes} bytes */
export function textOf(bytes) {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return null;
  }
}

/** @param {...ArrayLike<number>} parts @returns {Bytes} */
export function concat(...parts) {
  const joined = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    joined.set(part, at);
    at += part.length;
  }
  return joined;
}

/** @param {Bytes} bytes */
export const hex = (bytes) =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {Bytes} bytes */
export const bigEndian = (bytes) => BigInt(`0x${hex(bytes)}`);

/**
 * RFC 4648, 4: padded, and strict about unused bits. Null for anything else.
 * @param {unknown} text @returns {Bytes | null}
 */
export function fromBase64(text) {
  if (typeof text !== "string" || text.length % 4 !== 0 || !/^[A-Za-z0-9+/]*={0,2}$/.test(text))
    return null;
  const binary = atob(text);
  return btoa(binary) === text ? Uint8Array.from(binary, (char) => char.charCodeAt(0)) : null;
}

/** @param {unknown} text */
export function hashFromBase64(text) {
  const hash = fromBase64(text);
  return hash?.length === 32 ? hash : null;
}

/** A decimal below 2^63 with no sign or leading zero, or null. @param {string} text */
export function decimal(text) {
  return /^(0|[1-9][0-9]{0,18})$/.test(text) && BigInt(text) < 2n ** 63n ? BigInt(text) : null;
}

/** "19,770" @param {number | bigint} number */
export const grouped = (number) => number.toLocaleString("en-US");

/** "3 rows" @param {number | bigint} count @param {string} noun */
export const counted = (count, noun, plural = `${noun}s`) =>
  `${grouped(count)} ${Number(count) === 1 ? noun : plural}`;

/** @param {bigint} seconds */
export function timeText(seconds) {
  const date = new Date(Number(seconds) * 1000);
  return isNaN(date.getTime()) ? `second ${seconds}` : date.toISOString().replace(".000", "");
}

/** @param {...ArrayLike<number>} parts @returns {Promise<Bytes>} */
export async function sha256(...parts) {
  if (!globalThis.crypto?.subtle)
    throw new Undecided(
      "browsers offer cryptography only to pages from https, localhost or a file; " +
        "save the verifier page and open it from disk",
    );
  return new Uint8Array(await crypto.subtle.digest("SHA-256", concat(...parts)));
}
