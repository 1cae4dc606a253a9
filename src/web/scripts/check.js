/** One file's verification: what it has shown so far, and the checks that all formats share. */
/** @import { Author } from "./authors.js" */
/** @import { Bytes } from "./bytes.js" */
/** @import { Figures } from "./claim.js" */
/** @import { JsonObject } from "./json.js" */
/** @import { Tree } from "./merkle.js" */
/** @import { Place } from "./policy.js" */
/** @import { Entry } from "./record.js" */
/** @import { Signer } from "./signers.js" */
/** @import { RowFacts } from "./table.js" */
/** @import { Trust } from "./trust.js" */
import { Fault, grouped, timeText, utf8 } from "./bytes.js";
import { readCheckpoint } from "./checkpoint.js";
import { canonical } from "./json.js";
import { isIncluded } from "./merkle.js";
import { shownMeasureOf } from "./policy.js";
import { isRun, measureText, readEntry, textAt, titleOf } from "./record.js";
import { checkCheckpoint } from "./trust.js";

/** @typedef {"checked" | "finding" | "unchecked" | "fault"} Verdict */
/** @typedef {{ verdict: Verdict, code: string, message: string }} Line */

/**
 * @typedef {object} Facts what a file proves
 * @property {"citation" | "inclusion" | "table" | "checkpoint"} [format]
 * @property {string} [digest] of its subject, or of a table's claim
 * @property {string} [title] of its subject
 * @property {string} [kind]
 * @property {string} [state] of a run: active, superseded, retracted or unknown
 * @property {string} [status] of a run, as published
 * @property {string} [measurement] "median latency of 8.00 µs"
 * @property {string} [workload]
 * @property {string} [hardware]
 * @property {Place & { isHigherBetter: boolean }} [place]
 * @property {number} [laterEntries] than its Standings entry, under its checkpoint
 * @property {Signer[]} [signers]
 * @property {Figures} [table]
 * @property {RowFacts[]} [rows] of a table
 */

export class Check {
  /** @type {Line[]} */
  lines = [];
  /** @type {Facts} */
  facts = {};
  /** Holds no entry until a checkpoint is believed. @type {Tree} */
  tree = { size: 0n, root: new Uint8Array() };
  origin = "";
  /** Those that the file is about, once they are checked. @type {Entry[]} */
  entries = [];

  /** @param {Trust} trust @param {Author[]} authors */
  constructor(trust, authors) {
    this.trust = trust;
    this.authors = authors;
  }

  /** @param {Verdict} verdict @param {string} code @param {string} message */
  say(verdict, code, message) {
    this.lines.push({ verdict, code, message });
  }

  /** @param {string} note */
  async head(note) {
    const checkpoint = readCheckpoint(note);
    const { key, witnesses, time } = await checkCheckpoint(this.trust, checkpoint);
    this.tree = checkpoint.tree;
    this.origin = checkpoint.origin;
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

  /** @param {{ index: bigint, manifest: JsonObject, proof: Bytes[] }} given */
  manifest({ index, manifest, proof }) {
    return this.entry(utf8(canonical(manifest)), index, proof);
  }

  /** @param {Entry} entry */
  subject(entry) {
    const { facts } = this;
    const name = textAt(entry.manifest, "metadata.name") ?? "without a name";
    const measure = isRun(entry) && shownMeasureOf(entry);
    Object.assign(facts, { digest: entry.digest, title: titleOf(entry), kind: entry.kind });
    this.say("checked", "digest", entry.digest);
    this.say("checked", "record", `entry ${grouped(entry.index)} is the ${entry.kind} ${name}`);
    if (isRun(entry)) facts.status = textAt(entry.manifest, "spec.status");
    if (entry.kind === "ServingRun")
      facts.hardware = textAt(entry.manifest, "spec.topology.acceleratorModel");
    if (measure) {
      facts.measurement = measureText(measure);
      this.say("checked", "published", `${facts.measurement}, with the status ${facts.status}`);
      this.say("unchecked", "measurement", "whether the published value is true");
    }
    this.say("unchecked", "schema", "that each field is valid; benchlog-verify checks that too");
  }
}
