"""RFC 8785, digests and RFC 6962, written for plainness and independently of the C code."""

import base64
import hashlib
import json
from decimal import Decimal


def _number(value):
    """ECMA-262, Number::toString. Python's repr already has the shortest digits."""
    if value == 0:
        return "0"
    sign, digits, exponent = Decimal(repr(float(value))).normalize().as_tuple()
    digits = "".join(map(str, digits))
    point = len(digits) + exponent
    if len(digits) <= point <= 21:
        text = digits + "0" * exponent
    elif 0 < point <= 21:
        text = f"{digits[:point]}.{digits[point:]}"
    elif -6 < point <= 0:
        text = "0." + "0" * -point + digits
    else:
        text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1:+d}"
    return "-" * sign + text


def _text(value):
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join(f"{_text(key)}:{_text(value[key])}" for key in keys) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join(map(_text, value)) + "]"
    if isinstance(value, (int, float)) and not isinstance(value, bool):
        return _number(value)
    return json.dumps(value, ensure_ascii=False)


def canonical(value):
    """The RFC 8785 bytes. For a normalised manifest, its entry."""
    return _text(value).encode()


def hash_of(value):
    return "sha256:" + hashlib.sha256(canonical(value)).hexdigest()


def digest(manifest):
    """Of a manifest that is already normalised."""
    return hash_of({key: manifest[key] for key in ("apiVersion", "kind", "spec")})


def b64(data):
    return base64.b64encode(data).decode()


def leaf_hash(entry):
    return hashlib.sha256(b"\0" + entry).digest()


def node_hash(left, right):
    return hashlib.sha256(b"\1" + left + right).digest()


def _split(count):
    return 1 << (count - 1).bit_length() - 1


def tree_hash(leaves):
    """RFC 6962, 2.1, from leaf hashes."""
    if len(leaves) <= 1:
        return leaves[0] if leaves else hashlib.sha256().digest()
    half = _split(len(leaves))
    return node_hash(tree_hash(leaves[:half]), tree_hash(leaves[half:]))


def prefix_roots(leaves):
    """The root at each size from 0, in base64. tree_hash on each would take quadratic time."""
    yield b64(tree_hash([]))
    edge = []
    for size, leaf in enumerate(leaves, 1):
        edge.append(leaf)
        for _ in range((size & -size).bit_length() - 1):
            edge[-2:] = [node_hash(*edge[-2:])]
        root = edge[-1]
        for left in edge[-2::-1]:
            root = node_hash(left, root)
        yield b64(root)


def inclusion_proof(leaves, index):
    """RFC 6962, 2.1.1."""
    if len(leaves) == 1:
        return []
    half = _split(len(leaves))
    if index < half:
        return inclusion_proof(leaves[:half], index) + [tree_hash(leaves[half:])]
    return inclusion_proof(leaves[half:], index - half) + [tree_hash(leaves[:half])]


def consistency_proof(leaves, size, whole=True):
    """RFC 6962, 2.1.2."""
    if size == len(leaves):
        return [] if whole else [tree_hash(leaves)]
    half = _split(len(leaves))
    if size <= half:
        return consistency_proof(leaves[:half], size, whole) + [tree_hash(leaves[half:])]
    return consistency_proof(leaves[half:], size - half, False) + [tree_hash(leaves[:half])]


def root(manifests):
    """The base64 root of a log that holds these manifests."""
    return b64(tree_hash([leaf_hash(canonical(manifest)) for manifest in manifests]))
