/** RFC 6962 inclusion proofs. */
/** @import { Bytes } from "./bytes.js" */
import { hex, sha256 } from "./bytes.js";

/** @typedef {{ size: bigint, root: Bytes }} Tree */

/**
 * For each hash that a proof of leaf `index` needs, whether it stands on the left.
 * @param {Tree} tree @param {bigint} index
 */
function sidesOf(tree, index) {
  const sides = [];
  for (let node = index, last = tree.size - 1n; last > 0n; node >>= 1n, last >>= 1n)
    if (node % 2n === 1n || node !== last) sides.push(node % 2n === 1n);
  return sides;
}

/** @param {Tree} tree @param {bigint} index @param {Bytes[]} proof */
export const isCutOff = (tree, index, proof) => proof.length < sidesOf(tree, index).length;

/**
 * RFC 9162, 2.1.3.2. Whether `entry` is leaf `index` of `tree`.
 * @param {Tree} tree @param {bigint} index @param {Bytes} entry @param {Bytes[]} proof
 */
export async function isIncluded(tree, index, entry, proof) {
  const sides = sidesOf(tree, index);
  if (index >= tree.size || proof.length !== sides.length) return false;
  let hash = await sha256([0], entry);
  for (const [step, sibling] of proof.entries())
    hash = await (sides[step] ? sha256([1], sibling, hash) : sha256([1], hash, sibling));
  return hex(hash) === hex(tree.root);
}
