/** Names for SSH keys, from OpenSSH's allowed-signers format or a list of public keys. */
import { Undecided, fromBase64, utf8 } from "./bytes.js";
import { SSH_KEY_TYPE, SSH_NAMESPACE, fingerprintOf, readSshKey } from "./sshsig.js";

/** @typedef {{ fingerprint: string, name: string, isCalled: (who: string) => boolean }} Author */

/** @param {string} text */
const unquoted = (text) => /^"([^"]*)"/.exec(text)?.[1] ?? text;

/**
 * ssh_config(5), PATTERNS: * stands for any text, and ? for one byte. A regular expression would
 * take exponential time over many stars.
 * @param {string} pattern @param {string} text
 */
function matches(pattern, text) {
  const [star, any] = utf8("*?");
  const bytes = utf8(text);
  // Whether the pattern so far matches the first 0, 1, 2... bytes.
  let fits = [true, ...Array.from(bytes, () => false)];
  for (const next of utf8(pattern)) {
    const first = fits.indexOf(true);
    if (first < 0) return false;
    fits = fits.map((_, size, before) =>
      next === star
        ? size >= first
        : size > 0 && before[size - 1] && (next === any || next === bytes[size - 1]),
    );
  }
  return fits[bytes.length];
}

/** @param {string} list @param {string} text */
function matchesList(list, text) {
  const matching = list.split(",").filter((pattern) => matches(pattern.replace(/^!/, ""), text));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
}

/** Whether it lets its key sign now; null if it is not understood. @param {string} option */
function allows(option) {
  const [, name = "", given = ""] = /^([^=]*)=?(.*)$/.exec(option) ?? [];
  const value = unquoted(given);
  const time = /^(\d{8}|\d{12}|\d{14})Z?$/.exec(value)?.[1].padEnd(14, "0");
  const now = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  switch (name.toLowerCase()) {
    case "cert-authority":
      return false;
    case "namespaces":
      return matchesList(value, SSH_NAMESPACE);
    case "valid-after":
      return time ? time <= now : null;
    case "valid-before":
      return time ? time >= now : null;
    default:
      return null;
  }
}

/**
 * "[principals [options]] type key [comment]". Null if the key may not sign.
 * @param {string} line @param {string} stem @param {string} place @returns {Promise<Author | null>}
 */
async function readAuthor(line, stem, place) {
  const found = [...line.matchAll(/(?:"[^"]*"?|[^ \t"])+/g)].slice(0, 4);
  const words = found.map(([word]) => word);
  const at = words.findIndex((word, index) => index > 0 && word.startsWith("AAAA"));
  const blob = fromBase64(words[at]);
  const key = blob && readSshKey(blob);
  if (!blob || Boolean(key) !== (words[at - 1] === SSH_KEY_TYPE))
    throw new Undecided(`${place}: expected a whole public key, as in a .pub file`);
  const options = (at === 3 ? (words[1].match(/(?:"[^"]*"?|[^,"])+/g) ?? []) : []).map(allows);
  if (options.includes(null)) throw new Undecided(`${place}: an option is not understood`);
  if (!key || options.includes(false)) return null;
  const fingerprint = await fingerprintOf(key);
  if (at === 1) {
    const name = line.slice(found[at].index + words[at].length).trim() || stem;
    return { fingerprint, name, isCalled: (who) => who === name || who === stem };
  }
  const principals = unquoted(words[0]);
  const isCalled = (/** @type {string} */ who) => matchesList(principals, who);
  return { fingerprint, name: principals.split(",")[0], isCalled };
}

/**
 * The Ed25519 keys that a file lets sign for benchlog. A key with no other name has the file's.
 * @param {{ name: string, text: string }} file
 */
export async function readAuthors({ name, text }) {
  if (text.includes("PRIVATE KEY-----"))
    throw new Undecided(`${name}: this is a private key; keep it secret, and give its .pub file`);
  const stem = name.replace(/^.*\//, "").replace(/(?<=.)\.[^.]*$/, "");
  const authors = [];
  for (const [index, line] of text.split("\n").entries()) {
    const trimmed = line.trim();
    const isBlank = trimmed === "" || trimmed.startsWith("#");
    const author = !isBlank && (await readAuthor(trimmed, stem, `${name}:${index + 1}`));
    if (author) authors.push(author);
  }
  if (authors.length === 0)
    throw new Undecided(`${name}: holds no ${SSH_KEY_TYPE} key that may now sign for benchlog`);
  return authors;
}

/**
 * Whether `who` is that fingerprint, or a name that it is listed under.
 * @param {Author[]} authors @param {string} fingerprint @param {string} who
 */
export const isAuthor = (authors, fingerprint, who) =>
  who.startsWith("SHA256:")
    ? who === fingerprint
    : authors.some((author) => author.fingerprint === fingerprint && author.isCalled(who));
