"""A tlog-tiles log written in Python, whose key signs whatever a test asks it to."""

import hashlib
import json
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from .reference import b64, leaf_hash, tree_hash


def files_of(folder):
    """{path: bytes} of all below a folder."""
    files = (file for file in Path(folder).rglob("*") if file.is_file())
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def tiles_of(entries):
    """{path: bytes} of the bundles and tiles of a tree of fewer than 256,000 entries."""
    files = {}

    def cut(level, items):
        for index in range(0, len(items), 256):
            part = items[index : index + 256]
            partial = f".p/{len(part)}" if len(part) < 256 else ""
            files[f"tile/{level}/{index // 256:03}{partial}"] = b"".join(part)

    cut("entries", [len(entry).to_bytes(2, "big") + entry for entry in entries])
    hashes = [leaf_hash(entry) for entry in entries]
    for level in range(3):
        cut(level, hashes)
        hashes = [tree_hash(hashes[i - 256 : i]) for i in range(256, len(hashes) + 1, 256)]
    return files


class TileLog:
    def __init__(self, path, origin="example.org/tiles", seed=b"1"):
        self.path, self.origin = Path(path).resolve(), origin
        self._key = Ed25519PrivateKey.from_private_bytes(hashlib.sha256(seed).digest())
        public = b"\1" + self._key.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
        self._id = hashlib.sha256(origin.encode() + b"\n" + public).digest()[:4]
        self.vkey = f"{origin}+{self._id.hex()}+{b64(public)}"

    def note(self, entries):
        text = f"{self.origin}\n{len(entries)}\n{b64(tree_hash([leaf_hash(e) for e in entries]))}\n"
        return f"{text}\n— {self.origin} {b64(self._id + self._key.sign(text.encode()))}\n"

    def write(self, entries, earlier=None, time=1000):
        """Publishes this tree. `earlier` is a list of notes for its page of earlier heads."""
        files = {**tiles_of(entries), "checkpoint": self.note(entries).encode()}
        if earlier is not None:
            title = {"format": "benchlog-checkpoints/v1", "size": len(entries), "time": time}
            lines = [{**title, "earlier": []}, *({"time": time, "checkpoint": n} for n in earlier)]
            files[f"checkpoints/{len(entries)}"] = "".join(json.dumps(l) + "\n" for l in lines).encode()
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content)
        return self
