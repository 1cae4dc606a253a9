/** One file's verification: what it has shown so far, and the checks that all formats share. */
/** @import { Author } from "./authors.js" */
/** @import { Bytes } from "./bytes.js" */
/** @import { Figures } from "./claim.js" */
/** @import { JsonObject } from "./json.js" */
/** @import { Labels } from "./labels.js" */
/** @import { Tree } from "./merkle.js" */
/** @import { Place } from "./policy.js" */
/** @import { Entry } from "./record.js" */
/** @import { Signer } from "./signers.js" */
/** @import { RowFacts } from "./table.js" */
/** @import { Trust } from "./trust.js" */
import { Fault, counted, grouped, timeText, utf8 } from "./bytes.js";
import { readCheckpoint } from "./checkpoint.js";
import { canonical } from "./json.js";
import { isCutOff, isIncluded } from "./merkle.js";
import { shownMeasureOf } from "./policy.js";
import { metricText, quantityText } from "./quantity.js";
import { hasFailed, isRun, readEntry, textAt, titleOf } from "./record.js";
import { checkCheckpoint } from "./trust.js";

/** A caveat is a check that held, but that deserves no tick. */
/** @typedef {"checked" | "caveat" | "finding" | "unchecked" | "fault"} Verdict */
/** @typedef {{ verdict: Verdict, code: string, message: string }} Line */

/**
 * @typedef {object} Facts what a file proves
 * @property {"citation" | "inclusion" | "table" | "checkpoint"} [format]
 * @property {string} [origin] of the log
 * @property {string} [digest] of its subject, or of a table's claim
 * @property {string} [title] of its subject
 * @property {string} [kind]
 * @property {string} [state] of a run: active, superseded, retracted or unknown
 * @property {string} [status] of a run, as published
 * @property {boolean} [hasFailed] by that status
 * @property {string} [correction] "retracted: the clocks were not locked"
 * @property {Labels} [labels] of a run
 * @property {Place & { isHigherBetter: boolean }} [place]
 * @property {number} [standingSize]
 * @property {number} [laterEntries] than its Standings entry, under its checkpoint
 * @property {Signer[]} [signers]
 * @property {string[]} [namedFiles] the digests by which its records name files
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
    this.facts.origin = checkpoint.origin;
    const { size } = this.tree;
    const what = `of size ${grouped(size)} (the log's first ${counted(size, "entry", "entries")})`;
    this.say("checked", "signature", `the checkpoint, ${what}, is signed by ${key.name}+${key.id}`);
    if (time === null)
      this.say(
        "unchecked",
        "witnesses",
        "when this was logged, and that others see the same log: that takes a policy with witnesses",
      );
    else
      this.say(
        "checked",
        "witnesses",
        `logged no later than ${timeText(time)}; cosigned by ${witnesses.join(", ")}`,
      );
  }

  /** @param {Bytes} bytes @param {bigint} index @param {Bytes[]} proof */
  async entry(bytes, index, proof) {
    const which = `entry ${grouped(index)}`;
    if (isCutOff(this.tree, index, proof))
      throw new Fault("inclusion", `the proof of ${which} is too short`, "a proof is cut off");
    if (!(await isIncluded(this.tree, index, bytes, proof)))
      throw new Fault("inclusion", `${which} is not what the log signed: it or its proof differs`);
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
    if (isRun(entry)) {
      facts.status = textAt(entry.manifest, "spec.status") ?? "missing";
      facts.hasFailed = hasFailed(entry);
    }
    if (measure) {
      const { metric, value } = (facts.labels = {
        metric: metricText(measure),
        value: quantityText(measure),
      });
      const published = `${metric} of ${value}, with the status ${facts.status}`;
      this.say(facts.hasFailed ? "caveat" : "checked", "published", published);
      this.say("unchecked", "measurement", "whether the published value is true");
    }
    this.say("unchecked", "schema", "that each field is valid; benchlog-verify checks that too");
  }
}
