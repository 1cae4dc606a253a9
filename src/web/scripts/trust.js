/** Whose checkpoints to believe: verifier keys, or a c2sp.org/tlog-policy text. */
/** @import { Checkpoint, Key } from "./checkpoint.js" */
import { Fault, OTHER_LOG, Undecided, decimal, fromBase64, hex, sha256, utf8 } from "./bytes.js";
import { findSignature, isKeyName } from "./checkpoint.js";
import { isValidKey } from "./ed25519.js";

export const MAX_NAME = 255;
const MAX_PARTIES = 64;

/** A mistake in a line of the text. No message quotes the line, which might be a secret. */
class BadLine extends Error {}

/** @param {unknown} condition @param {string} otherwise @returns {asserts condition} */
function expectOfLine(condition, otherwise) {
  if (!condition) throw new BadLine(otherwise);
}

/** @param {string} text @returns {Promise<Key>} */
export async function readKey(text) {
  const [, name = "", id = "", encoded] = /^([^+]*)\+([^+]*)\+(.*)$/.exec(text) ?? [];
  const typed = fromBase64(encoded);
  expectOfLine(
    isKeyName(name) && utf8(name).length <= MAX_NAME && typed?.length === 33,
    "not a verifier key, which reads <name>+<8 hex digits>+<44 base64 characters>",
  );
  const publicKey = typed.slice(1);
  expectOfLine(
    hex((await sha256(utf8(`${name}\n`), typed)).slice(0, 4)) === id,
    "the key does not match its own check digits; was it copied whole?",
  );
  expectOfLine((typed[0] === 1 || typed[0] === 4) && isValidKey(publicKey), "not an Ed25519 key");
  return { text, name, id, isWitness: typed[0] === 4, publicKey };
}

export class Trust {
  /** @type {Key[]} */
  logs = [];
  /** @type {Map<string, Key>} */
  witnesses = new Map();
  /** A group's members come before it. @type {Map<string, { members: string[], needs: number }>} */
  groups = new Map();
  /** @type {string | undefined} */
  quorum;
  isPolicy = false;

  /** @param {string} name */
  defines(name) {
    return this.witnesses.has(name) || this.groups.has(name);
  }

  /** @param {string} name */
  expectNew(name) {
    expectOfLine(name !== "none" && !this.defines(name), "this name is taken");
  }

  /** @param {boolean} isWitness @param {string[]} words a key, and perhaps its URL */
  async readParty(isWitness, [text = "", ...rest]) {
    const key = await readKey(text);
    const others = [...this.logs, ...this.witnesses.values()];
    expectOfLine(
      key.isWitness === isWitness,
      isWitness ? "this is a log's key, not a witness's" : "this is a witness's key, not a log's",
    );
    expectOfLine(
      others.every((other) => hex(other.publicKey) !== hex(key.publicKey)),
      "an earlier line has the same public key",
    );
    expectOfLine(rest.length <= 1, "unexpected words at the end of the line");
    return key;
  }

  /** @param {string[]} words */
  readGroup([name = "", threshold = "", ...members]) {
    this.expectNew(name);
    const listed = [...this.groups.values()].flatMap((group) => group.members).concat(members);
    expectOfLine(
      members.every((member) => this.defines(member)) && new Set(listed).size === listed.length,
      "each member must be defined on an earlier line, and be a member only once",
    );
    const needs =
      threshold === "all" ? members.length : threshold === "any" ? 1 : Number(decimal(threshold));
    expectOfLine(
      needs >= 1 && needs <= members.length,
      "a group needs all, any, or from 1 to the number of its members",
    );
    this.groups.set(name, { members, needs });
  }

  /** @param {string[]} words */
  readQuorum([name = "", ...rest]) {
    expectOfLine(this.quorum === undefined, "a policy has just one quorum line");
    expectOfLine(
      rest.length === 0 && (name === "none" || this.defines(name)),
      "the quorum must be none, or a witness or group of an earlier line",
    );
    this.quorum = name;
  }

  /** @param {string} line */
  async readLine(line) {
    expectOfLine(!line.includes("PRIVATE+KEY+"), "this is a private key; keep it secret");
    expectOfLine(!/[\0-\b\n-\x1f\x7f]/.test(line), "a control character");
    const [first = "#", ...words] = line.match(/[^ \t]+/g) ?? [];
    if (first.startsWith("#")) return;
    const isKeyword = ["log", "witness", "group", "quorum"].includes(first);
    this.isPolicy ||= isKeyword;
    if (first === "group") this.readGroup(words);
    else if (first === "quorum") this.readQuorum(words);
    else if (first === "witness") {
      const name = words.shift() ?? "";
      this.expectNew(name);
      this.witnesses.set(name, await this.readParty(true, words));
    } else {
      this.logs.push(await this.readParty(false, isKeyword ? words : [first]));
      expectOfLine(isKeyword || words.length === 0, "unexpected words after the key");
    }
    expectOfLine(
      Math.max(this.logs.length, this.witnesses.size, this.groups.size) <= MAX_PARTIES,
      `more than the limit of ${MAX_PARTIES} logs, witnesses or groups`,
    );
  }

  /** @param {string[]} witnesses those who cosigned */
  isQuorum(witnesses) {
    const met = new Set(["none", ...witnesses]);
    for (const [name, { members, needs }] of this.groups)
      if (members.filter((member) => met.has(member)).length >= needs) met.add(name);
    return met.has(this.quorum ?? "none");
  }
}

/** @param {string} text */
export async function parseTrust(text) {
  const trust = new Trust();
  const lines = text.replace(/^\ufeff/, "").split(/\r?\n/);
  for (const [index, line] of lines.entries())
    await trust.readLine(line).catch((error) => {
      const place = lines.length > 1 ? `line ${index + 1} of the key or policy: ` : "";
      throw error instanceof BadLine ? new Undecided(place + error.message) : error;
    });
  if (trust.isPolicy && trust.quorum === undefined)
    throw new Undecided('a policy needs a quorum line; "quorum none" asks for no witness');
  if (!trust.isPolicy && trust.logs.length === 0)
    throw new Undecided("paste the log's verifier key; a key is never taken from the file itself");
  return trust;
}

/** @param {Trust} trust @param {string} origin */
function wrongKey({ logs }, origin) {
  const names = logs.map(({ name }) => name);
  if (names.includes(origin))
    return new Fault(
      "signature",
      `the file bears the name of the log ${origin}, but no signature by your key. Either the ` +
        "log has changed its key, or someone else is using its name",
      "the file is signed by another key",
    );
  return new Fault(
    "signature",
    `the file says that it is from the log ${origin}, and your key is for ` +
      `${names.join(" and ") || "no log"}. Look for the right key in the paper's reference`,
    OTHER_LOG,
  );
}

/**
 * The log key that signed, the witnesses that cosigned, and the earliest time by which a whole
 * quorum had (null where the policy asks for none).
 * @param {Trust} trust @param {Checkpoint} checkpoint
 */
export async function checkCheckpoint(trust, checkpoint) {
  let key;
  for (const log of trust.logs) if ((await findSignature(checkpoint, log)) !== null) key = log;
  if (!key) throw wrongKey(trust, checkpoint.origin.slice(0, MAX_NAME));
  const cosigned = [];
  for (const [name, witness] of trust.witnesses) {
    const time = await findSignature(checkpoint, witness);
    if (time !== null) cosigned.push({ name, time });
  }
  const witnesses = cosigned.sort((a, b) => Number(a.time - b.time)).map(({ name }) => name);
  if (!trust.isQuorum(witnesses))
    throw new Fault(
      "quorum",
      `${witnesses.length} of the policy's ${trust.witnesses.size} witnesses cosigned the ` +
        "checkpoint, which does not make its quorum",
    );
  const last = cosigned.find((_, at) => trust.isQuorum(witnesses.slice(0, at + 1)));
  return { key, witnesses, time: last && !trust.isQuorum([]) ? last.time : null };
}
