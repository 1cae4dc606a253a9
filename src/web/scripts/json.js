/** Strict JSON in, RFC 8785 out. JSON.parse alone would accept repeated keys and 1e999. */
import { Fault } from "./bytes.js";

/** @typedef {null | boolean | number | string | JsonArray | JsonObject} Json */
/** @typedef {Json[]} JsonArray */
/** @typedef {{ [key: string]: Json | undefined }} JsonObject */

const MAX_DEPTH = 64;
const SPACE = /[ \t\r\n]*/y;
const WORD = /true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?/y;

class JsonReader {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.at = 0;
  }

  /** @param {string} cause @returns {never} */
  refuse(cause, code = "json") {
    throw new Fault(code, `line ${this.text.slice(0, this.at).split("\n").length}: ${cause}`);
  }

  /** @param {RegExp} pattern */
  take(pattern) {
    pattern.lastIndex = this.at;
    const taken = pattern.exec(this.text)?.[0] ?? "";
    this.at += taken.length;
    return taken;
  }

  /** @param {string} char */
  accept(char) {
    this.take(SPACE);
    if (this.text[this.at] !== char) return false;
    this.at++;
    return true;
  }

  /** @param {string} char */
  expect(char) {
    if (this.accept(char)) return;
    this.refuse(this.at < this.text.length ? `expected ${char}` : "the JSON is cut off");
  }

  /** After the opening quote. */
  string() {
    const start = this.at - 1;
    while (this.at < this.text.length && this.text[this.at] !== '"')
      this.at += this.text[this.at] === "\\" ? 2 : 1;
    this.expect('"');
    /** @type {string} */
    let string;
    try {
      string = JSON.parse(this.text.slice(start, this.at));
    } catch {
      this.refuse("a string holds a control character or a bad escape");
    }
    if (/[\0\p{Surrogate}]/u.test(string))
      this.refuse("a string holds \\u0000 or half of a surrogate pair");
    return string;
  }

  /** @param {string} closer @param {number} depth @param {() => void} readItem */
  items(closer, depth, readItem) {
    if (depth === MAX_DEPTH)
      this.refuse(`nesting is deeper than the limit of ${MAX_DEPTH}`, "limit");
    if (this.accept(closer)) return;
    do readItem();
    while (this.accept(","));
    this.expect(closer);
  }

  /** @param {number} depth */
  object(depth) {
    // Without a prototype, "__proto__" is a key like any other.
    const object = /** @type {JsonObject} */ (Object.create(null));
    this.items("}", depth, () => {
      this.expect('"');
      const key = this.string();
      if (key in object) this.refuse(`the key ${JSON.stringify(key.slice(0, 80))} is repeated`);
      this.expect(":");
      object[key] = this.value(depth + 1);
    });
    return object;
  }

  /** @param {number} depth @returns {Json} */
  value(depth) {
    if (this.accept('"')) return this.string();
    if (this.accept("{")) return this.object(depth);
    if (this.accept("[")) {
      const array = /** @type {Json[]} */ ([]);
      this.items("]", depth, () => array.push(this.value(depth + 1)));
      return array;
    }
    const word = JSON.parse(this.take(WORD) || this.refuse("expected a JSON value"));
    return Math.abs(word) === Infinity ? this.refuse("a number is too large for a double") : word;
  }
}

/** RFC 8259 as I-JSON (RFC 7493) narrows it, less \u0000. @param {string} text */
export function readJson(text) {
  const reader = new JsonReader(text);
  const value = reader.value(0);
  reader.take(SPACE);
  if (reader.at < text.length) reader.refuse("expected nothing after the JSON value");
  return value;
}

/** @param {Json | undefined} value @returns {value is JsonObject} */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A whole number from 0 to 2^53 - 1. @param {Json | undefined} value @returns {value is number} */
export const isCount = (value) =>
  typeof value === "number" && Number.isSafeInteger(value) && value >= 0;

/** @param {Json | undefined} value @returns {value is string} */
export const isDigest = (value) => typeof value === "string" && /^sha256:[0-9a-f]{64}$/.test(value);

/**
 * RFC 8785, which takes its strings, numbers and key order from ECMAScript.
 * @param {Json | undefined} value @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const member = (/** @type {string} */ key) => `${JSON.stringify(key)}:${canonical(value[key])}`;
  return `{${Object.keys(value).sort().map(member).join(",")}}`;
}
