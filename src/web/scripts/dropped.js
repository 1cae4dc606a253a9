/** Reads the files that a reviewer drops, and tells what each is for. */
/// <reference lib="dom.asynciterable" />
/** @import { Author } from "./authors.js" */
/** @import { Bytes } from "./bytes.js" */
import { readAuthors } from "./authors.js";
import { hex, sha256 } from "./bytes.js";
import { readTrust } from "./pasted.js";
import { MAX_FILE } from "./verify.js";

const MAX_KEYS = 2 ** 20;

/** Whether it calls itself a proof, or starts as a checkpoint does. @param {string} text */
const isProof = (text) =>
  text.startsWith("{")
    ? /"benchlog-(citation|table|consistency|evidence)\//.test(text)
    : /^(c2sp\.org\/tlog-proof|.+\r?\n\d+\r?\n[\w+/]{43}=)/.test(text);

/**
 * @typedef {object} Dropped one with no member but its name could not be read
 * @property {string} name
 * @property {Bytes} [proof] if it is to be verified
 * @property {{ text: string, isPolicy: boolean }} [trust] if it holds the log's key
 * @property {Author[]} [authors] if it holds SSH keys
 * @property {string} [digest] of any other file, which a record may name
 */

/** @param {string} name @param {string} text @returns {Promise<Dropped | null>} */
async function readKeys(name, text) {
  // A damaged citation must never become its own key.
  if (text.length > MAX_KEYS || text.startsWith("{")) return null;
  const trust = await readTrust(text).catch(() => null);
  if (trust || /\.(vkey|policy|bib)$/i.test(name))
    return { name, trust: { text, isPolicy: trust?.isPolicy ?? false } };
  const authors = await readAuthors({ name, text }).catch(() => null);
  return authors && { name, authors };
}

/** @param {string} name @param {File} file @returns {Promise<Dropped>} */
async function readDropped(name, file) {
  const start = new Uint8Array(await file.slice(0, MAX_FILE + 1).arrayBuffer());
  const text = new TextDecoder().decode(start).trim();
  if (isProof(text)) return { name, proof: start };
  const keys = await readKeys(name, text);
  if (keys) return keys;
  const whole = file.size > start.length ? new Uint8Array(await file.arrayBuffer()) : start;
  // A file of these names is checked whatever it holds, so that damage cannot hide it.
  const proof = /\.(json|tlog-proof)$/i.test(name) ? start : undefined;
  return { name, proof, digest: `sha256:${hex(await sha256(whole))}` };
}

/** @param {File} file @returns {Promise<Dropped>} */
export function readFile(file, name = file.webkitRelativePath || file.name) {
  return readDropped(name, file).catch(() => ({ name }));
}

/**
 * The files of a folder and below, less those whose names start with a dot.
 * @param {FileSystemDirectoryHandle} folder @returns {Promise<Dropped[]>}
 */
async function readFolder(folder, path = folder.name) {
  const found = [];
  for await (const [name, handle] of folder) {
    if (name.startsWith(".")) continue;
    if (handle instanceof FileSystemDirectoryHandle)
      found.push(...(await readFolder(handle, `${path}/${name}`)));
    else if (handle instanceof FileSystemFileHandle)
      found.push(await readFile(await handle.getFile(), `${path}/${name}`));
  }
  return found;
}

/**
 * Takes hold of an item while its drop lasts, and gives the function that reads it. A browser that
 * has no handles cannot read a dropped folder.
 * @param {DataTransferItem & { getAsFileSystemHandle?: () => Promise<FileSystemDirectoryHandle> }} item
 * @returns {() => Promise<Dropped | Dropped[]>}
 */
export function readerOf(item) {
  const [file, entry] = [item.getAsFile(), item.webkitGetAsEntry()];
  if (file && !entry?.isDirectory) return () => readFile(file);
  const unread = { name: entry?.name ?? "an item" };
  const handle = item.getAsFileSystemHandle?.();
  return async () => handle?.then(readFolder).catch(() => unread) ?? unread;
}
