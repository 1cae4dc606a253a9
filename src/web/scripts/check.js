/** One file's verification: what it has shown so far, and the checks that all formats share. */
/** @import { Bytes } from "./bytes.js" */
/** @import { Tree } from "./merkle.js" */
/** @import { Entry } from "./record.js" */
/** @import { Trust } from "./trust.js" */
import { Fault, grouped } from "./bytes.js";
import { readCheckpoint } from "./checkpoint.js";
import { isIncluded } from "./merkle.js";
import { isRun, measureOf, measureText, readEntry, textAt } from "./record.js";
import { checkCheckpoint } from "./trust.js";

/** @typedef {"checked" | "finding" | "unchecked" | "fault"} Verdict */
/** @typedef {{ verdict: Verdict, code: string, message: string }} Line */

/**
 * @typedef {object} Facts what a file proves of its subject
 * @property {string} [digest]
 * @property {string} [title]
 * @property {string} [state]
 */

/** @param {bigint} seconds */
function timeText(seconds) {
  const date = new Date(Number(seconds) * 1000);
  return isNaN(date.getTime()) ? `second ${seconds}` : date.toISOString().replace(".000", "");
}

export class Check {
  /** @type {Line[]} */
  lines = [];
  /** @type {Facts} */
  facts = {};
  /** Holds no entry until a checkpoint is believed. @type {Tree} */
  tree = { size: 0n, root: new Uint8Array() };

  /** @param {Verdict} verdict @param {string} code @param {string} message */
  say(verdict, code, message) {
    this.lines.push({ verdict, code, message });
  }

  /** @param {Trust} trust @param {string} note */
  async head(trust, note) {
    const checkpoint = readCheckpoint(note);
    const { key, witnesses, time } = await checkCheckpoint(trust, checkpoint);
    this.tree = checkpoint.tree;
    const signed = `of size ${grouped(this.tree.size)}, is signed by ${key.name}+${key.id}`;
    this.say("checked", "signature", `the checkpoint, ${signed}`);
    if (time === null)
      this.say("unchecked", "witnesses", "when this was logged, and that others see the same log");
    else
      this.say(
        "checked",
        "witnesses",
        `logged no later than ${timeText(time)}; cosigned by ${witnesses.join(", ")}`,
      );
  }

  /** @param {Bytes} bytes @param {bigint} index @param {Bytes[]} proof */
  async entry(bytes, index, proof) {
    if (!(await isIncluded(this.tree, index, bytes, proof)))
      throw new Fault(
        "inclusion",
        `entry ${grouped(index)} is not in the signed tree: it or its proof was altered`,
      );
    return readEntry(bytes, index);
  }

  /** @param {Entry} entry */
  subject(entry) {
    const name = textAt(entry.manifest, "metadata.name") ?? "without a name";
    const measure = isRun(entry) && measureOf(entry);
    this.facts.digest = entry.digest;
    this.facts.title = textAt(entry.manifest, "metadata.title") ?? name;
    this.say("checked", "digest", entry.digest);
    this.say("checked", "record", `entry ${grouped(entry.index)} is the ${entry.kind} ${name}`);
    if (measure) {
      const status = textAt(entry.manifest, "spec.status");
      this.say("checked", "published", `${measureText(measure)}, with the status ${status}`);
      this.say("unchecked", "measurement", "whether the published value is true");
    }
    this.say("unchecked", "schema", "that each field is valid; benchlog-verify checks that too");
  }
}
