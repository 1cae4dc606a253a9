/** RFC 6962 inclusion proofs. */
/** @import { Bytes } from "./bytes.js" */
import { hex, sha256 } from "./bytes.js";

/** @typedef {{ size: bigint, root: Bytes }} Tree */

/**
 * RFC 9162, 2.1.3.2. Whether `entry` is leaf `index` of `tree`.
 * @param {Tree} tree @param {bigint} index @param {Bytes} entry @param {Bytes[]} proof
 */
export async function isIncluded(tree, index, entry, proof) {
  if (index >= tree.size) return false;
  let hash = await sha256([0], entry);
  let used = 0;
  for (let node = index, last = tree.size - 1n; last > 0n; node >>= 1n, last >>= 1n) {
    const isRight = node % 2n === 1n;
    if (!isRight && node === last) continue;
    const sibling = proof[used++];
    if (!sibling) return false;
    hash = await (isRight ? sha256([1], sibling, hash) : sha256([1], hash, sibling));
  }
  return used === proof.length && hex(hash) === hex(tree.root);
}
