/** Finds a record of a static site by its name or digest, in the lists of static_lookup.h. */
import { element } from "./report.js";

const MATCHES_SHOWN = 50;
const SURE_DIGITS = 8;

/** A list that is not there is empty. @param {string} url */
async function linesAt(url) {
  const reply = await fetch(url);
  if (reply.status === 404 || reply.status === 403) return [];
  if (!reply.ok) throw new Error(`${url} answered ${reply.status}`);
  return (await reply.text()).split("\n").filter(Boolean);
}

/** @param {DOMStringMap} site @param {string} text a digest, its start or a permalink */
async function withDigest({ folder, records }, text) {
  const digits = /^(?:.*\/records\/)?(?:sha256(?::|%3a))?([0-9a-f]{2,64})(?:\/index\.html|\W*)$/.exec(text)?.[1];
  if (!digits) return [];
  const digests = new Set(await linesAt(`${folder}${digits.slice(0, 2)}.txt`));
  return [...digests]
    .filter((digest) => digest.startsWith(digits))
    .map((digest) => ({
      label: `sha256:${digest}`,
      href: `${records}sha256:${digest}/index.html`,
      sure: digits.length >= SURE_DIGITS,
    }));
}

/** @param {DOMStringMap} site @param {string} text words, all of which a name must hold */
async function withName({ folder, chunks }, text) {
  const words = text.split(/\s+/);
  const lists = Array.from({ length: Number(chunks) }, (_, n) => linesAt(`${folder}names-${n}.txt`));
  return (await Promise.all(lists))
    .flat()
    .map((line) => line.split(" "))
    .filter(([, name]) => words.every((word) => name.toLowerCase().includes(word)))
    .map(([digits, name]) => ({ label: `${name} (${digits.slice(0, 12)})`, href: `?text=sha256:${digits}`, sure: name.toLowerCase() === text }));
}

/** @param {string} text */
function wordsOf(text) {
  return text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter((word) => word.length > 1);
}

/** The operations, GPUs, models and projects of this page that have a word of `text`. @param {string} text */
function withWord(text) {
  const asked = wordsOf(text);
  return [...document.querySelectorAll(".chips a")]
    .map((link) => {
      const label = link.firstChild?.textContent?.trim() ?? "";
      const fit = wordsOf(label).filter((word) => asked.includes(word)).length;
      return { label, href: link.getAttribute("href") ?? "", sure: false, fit };
    })
    .filter(({ fit }) => fit)
    .sort((a, b) => b.fit - a.fit);
}

/** Leads to the one record that `typed` names, or lists those that fit. @param {HTMLElement} target @param {string} typed */
export async function lookUp(target, typed) {
  const text = typed.toLowerCase();
  const found = await withDigest(target.dataset, text);
  if (!found.some(({ sure }) => sure)) found.push(...(await withName(target.dataset, text)));
  const certain = found.filter(({ sure }) => sure);
  if (certain.length === 1) return location.replace(certain[0].href);
  const matches = [...certain, ...withWord(text), ...found.filter(({ sure }) => !sure)];
  const links = matches
    .slice(0, MATCHES_SHOWN)
    .map(({ label, href }) => element("li", "", Object.assign(element("a", "", label), { href })));
  const count = matches.length > links.length ? `${links.length} of ${matches.length}` : matches.length;
  const says = matches.length
    ? `${count} ${matches.length === 1 ? "match" : "matches"}:`
    : `No record’s name or digest matches “${typed}”. Try a part of the name, or the lists below.`;
  target.replaceChildren(element("p", "", says), element("ul", "rows", ...links));
}
