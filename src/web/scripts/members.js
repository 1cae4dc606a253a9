/** Reads a file's objects: each has exactly its members, and each member its type. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Json, JsonObject } from "./json.js" */
import { Fault, hashFromBase64 } from "./bytes.js";
import { isCount, isDigest, isObject } from "./json.js";

const MAX_PROOF = 64;

/**
 * What a member must be, and its reader, which gives null for anything else.
 * @template T @typedef {[expected: string, read: (value: Json | undefined) => T | null]} Type
 */

/** @type {Type<string>} */
export const TEXT = ["a string", (value) => (typeof value === "string" ? value : null)];

/** @type {Type<bigint>} */
const WHOLE = ["a whole number", (value) => (isCount(value) ? BigInt(value) : null)];

/** @type {Type<string>} */
export const DIGEST = ["a digest", (value) => (isDigest(value) ? value : null)];

/** @type {Type<JsonObject>} */
export const OBJECT = ["an object", (value) => (isObject(value) ? value : null)];

/** @type {Type<Json[]>} */
export const ANY_LIST = ["a list", (value) => (Array.isArray(value) ? value : null)];

/** @type {Type<Json[]>} */
export const LIST = [
  "a list that is not empty",
  (value) => (Array.isArray(value) && value.length > 0 ? value : null),
];

/** @param {Json | undefined} value */
export function readProof(value) {
  const hashes = Array.isArray(value) && value.length <= MAX_PROOF && value.map(hashFromBase64);
  return hashes && hashes.every((hash) => hash !== null) ? hashes : null;
}

/** @type {Type<Bytes[]>} */
export const PROOF = [`a list of at most ${MAX_PROOF} hashes in base64`, readProof];

/** The members that prove an entry, and those that prove a row. */
export const ENTRY = { index: WHOLE, manifest: OBJECT, proof: PROOF };
export const ROW = { row: OBJECT, rowIndex: WHOLE, rowProof: PROOF };

/** @template T @param {Type<T>} type @returns {Type<T | undefined>} */
export const orAbsent = ([expected, read]) => [
  expected,
  (value) => (value === undefined ? undefined : read(value)),
];

/**
 * @template {Record<string, unknown>} Members
 * @param {Json | undefined} object @param {string} what
 * @param {{ [Key in keyof Members]: Type<Members[Key]> }} types
 */
export function readMembers(object, what, types) {
  if (!isObject(object)) throw new Fault("format", `${what} is not a JSON object`);
  const unknown = Object.keys(object).find((key) => !Object.hasOwn(types, key));
  if (unknown !== undefined)
    throw new Fault(
      "format",
      `${what} has the unknown member "${unknown.slice(0, 64)}", which nothing vouches for`,
    );
  const members = Object.entries(types).map(([key, [expected, read]]) => {
    const member = read(object[key]);
    if (member === null) throw new Fault("format", `"${key}" in ${what} must be ${expected}`);
    return [key, member];
  });
  return /** @type {Members} */ (Object.fromEntries(members));
}
