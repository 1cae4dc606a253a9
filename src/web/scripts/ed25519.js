/** Ed25519 through WebCrypto, narrowed to what libsodium accepts: browsers differ at the edges. */
/** @import { Bytes } from "./bytes.js" */
import { Undecided, bigEndian } from "./bytes.js";

/** RFC 8032, 5.1: the field's prime, the curve's constant and the group's order. */
const P = 2n ** 255n - 19n;
const D = 37095705934669439343138083508754565189542113879843219016388785533085940283555n;
const L = 2n ** 252n + 27742317777372353535851937790883648493n;

/** @typedef {[x: bigint, y: bigint, z: bigint, t: bigint]} Point */

/** @param {bigint} number */
const mod = (number) => ((number % P) + P) % P;

/**
 * `base` combined with itself `times` times.
 * @template T @param {T} base @param {bigint} times @param {(a: T, b: T) => T} combine
 */
function repeat(base, times, combine) {
  let result = base;
  for (const bit of times.toString(2).slice(1)) {
    result = combine(result, result);
    if (bit === "1") result = combine(result, base);
  }
  return result;
}

/** @param {bigint} base @param {bigint} exponent */
const power = (base, exponent) => repeat(base, exponent, (a, b) => mod(a * b));

/** RFC 8032, 5.1.4. @param {Point} p @param {Point} q @returns {Point} */
function addPoints([x1, y1, z1, t1], [x2, y2, z2, t2]) {
  const [a, b] = [(y1 - x1) * (y2 - x2), (y1 + x1) * (y2 + x2)];
  const [c, d] = [2n * D * t1 * t2, 2n * z1 * z2];
  const [e, f, g, h] = [b - a, d - c, d + c, b + a];
  return [mod(e * f), mod(g * h), mod(f * g), mod(e * h)];
}

/** The y of an encoded point. @param {Bytes} encoded */
const ordinate = (encoded) => bigEndian(encoded.slice(0, 32).reverse()) % 2n ** 255n;

/**
 * Whether the key is a point of order L (RFC 8032, 5.1.3). Under some others, anyone can sign.
 * @param {Bytes} publicKey
 */
export function isValidKey(publicKey) {
  const y = ordinate(publicKey);
  const square = mod((y * y - 1n) * power(D * y * y + 1n, P - 2n));
  let x = power(square, (P + 3n) / 8n);
  if (mod(x * x) !== square) x = mod(x * power(2n, (P - 1n) / 4n));
  if (y >= P || x === 0n || mod(x * x) !== square) return false;
  const [endX, endY, endZ] = repeat(/** @type {Point} */ ([x, y, 1n, x * y]), L, addPoints);
  return endX === 0n && endY === endZ;
}

/** @param {Bytes} publicKey a valid one @param {Bytes} message @param {Bytes} signature */
export async function isSigned(publicKey, message, signature) {
  const key = await crypto.subtle
    .importKey("raw", publicKey, "Ed25519", false, ["verify"])
    .catch(() => {
      throw new Undecided("this browser has no Ed25519; use a newer one, or benchlog-verify");
    });
  // R must not be the neutral point.
  if (signature.length !== 64 || ordinate(signature) === 1n) return false;
  return crypto.subtle.verify("Ed25519", key, signature, message);
}
