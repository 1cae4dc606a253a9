"""A log in Python that signs whatever it is told to, sharing nothing with the code under test."""

import hashlib

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from . import reference
from .reference import b64, canonical, digest, leaf_hash, tree_hash

LOG, WITNESS = 1, 4


class Key:
    """Its seed is the SHA-256 of `secret`, by default of its name."""

    def __init__(self, name, kind=LOG, secret=None):
        self.name, self.kind = name, kind
        self.seed = hashlib.sha256((secret or name).encode()).digest()
        self._private = Ed25519PrivateKey.from_private_bytes(self.seed)
        self.public = self._private.public_key().public_bytes(Encoding.Raw, PublicFormat.Raw)
        self.vkey = vkey(name, kind, self.public)
        self.id = bytes.fromhex(self.vkey.split("+")[1])
        self.private = f"PRIVATE+KEY+{name}+{self.id.hex()}+{b64(bytes([kind]) + self.seed)}"

    def line(self, text, time=None, extra=b""):
        """A signature line, or with `time` a cosignature line."""
        stamp = b"" if time is None else time.to_bytes(8, "big")
        heading = "" if time is None else f"cosignature/v1\ntime {time}\n"
        signature = self._private.sign((heading + text).encode(errors="surrogateescape"))
        return f"— {self.name} {b64(self.id + stamp + signature + extra)}\n"

    def sign(self, text):
        return f"{text}\n{self.line(text)}"

    def cosign(self, note, time):
        return note + self.line(note[: note.index("\n\n") + 1], time)


def vkey(name, kind, public):
    material = bytes([kind]) + public
    key_id = hashlib.sha256(name.encode() + b"\n" + material).hexdigest()[:8]
    return f"{name}+{key_id}+{b64(material)}"


def ssh_strings(*strings):
    """RFC 4251, 5."""
    encoded = (each.encode() if isinstance(each, str) else each for each in strings)
    return b"".join(len(each).to_bytes(4, "big") + each for each in encoded)


class SshKey(Key):
    """An author's key, which makes the signatures of OpenSSH's PROTOCOL.sshsig."""

    def __init__(self, name):
        super().__init__(name)
        self.blob = ssh_strings("ssh-ed25519", self.public)
        self.listed = f"ssh-ed25519 {b64(self.blob)}"
        self.fingerprint = "SHA256:" + b64(hashlib.sha256(self.blob).digest()).rstrip("=")

    def sshsig(self, message, namespace="benchlog", reserved="", algorithm="sha512"):
        fields = ssh_strings(namespace, reserved, algorithm)
        signed = self._private.sign(b"SSHSIG" + fields + ssh_strings(hashlib.new(algorithm, message).digest()))
        return b"SSHSIG\0\0\0\1" + ssh_strings(self.blob) + fields + ssh_strings(ssh_strings("ssh-ed25519", signed))


def signature(run, key=None, blob=None):
    """The Signature of the run's entry by an SshKey, or one that holds `blob`."""
    leaf = leaf_hash(canonical(run))
    spec = {"leaf": b64(leaf), "sshsig": b64(blob or key.sshsig(canonical(run)))}
    return own_manifest("Signature", f"signature-{leaf.hex()[:16]}", spec)


def own_manifest(kind, name, spec):
    return {"apiVersion": "benchlog/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def correction(run, by=None, reason="the clocks were not locked"):
    spec = {"subjectDigest": digest(run), "action": "retract", "reason": reason}
    if by:
        spec |= {"action": "supersede", "replacementDigest": digest(by)}
    return own_manifest("Correction", "supersession" if by else "retraction", spec)


def row(run, index, rank=None, of=None, state="active"):
    """The Standings row of a run of fiction.run."""
    result = {"digest": digest(run), "index": index, "state": state}
    if rank is not None:
        roles, timing = ("workload", "protocol", "environment"), run["spec"]["timing"]
        group = {role: run["spec"][f"{role}Digest"] for role in roles}
        group = reference.hash_of(group | {"metric": f"latency:{timing['primaryStatistic']}:ns"})
        value = timing["latencyNs"]["median"]
        result |= {"group": group, "value": value, "rank": rank, "of": of}
    return result


def _path(leaves, index):
    return [b64(node) for node in reference.inclusion_proof(leaves, index)]


class Ledger:
    """Entries are manifests, or bytes. Nothing is checked."""

    def __init__(self, key, *entries):
        self.key, self.entries, self.leaves, self.rows = key, [], [], {}
        self.add(*entries)

    def add(self, *entries):
        self.entries += entries
        self.leaves += [leaf_hash(e if isinstance(e, bytes) else canonical(e)) for e in entries]
        return self

    def add_standings(self, rows, kind="Standings", **changes):
        """`changes` replace members of the spec; None removes one."""
        size = len(self.entries)
        order = "index" if changes.get("policy") == "ranking-v2" else "digest"
        self.rows[size] = rows = sorted(rows, key=lambda row: row[order])
        root = tree_hash([leaf_hash(canonical(row)) for row in rows])
        spec = {"policy": "ranking-v1", "size": size, "count": len(rows), "root": b64(root)}
        spec = {name: value for name, value in (spec | changes).items() if value is not None}
        return self.add(own_manifest(kind, f"standings-{size}", spec))

    def root(self, size=None):
        return b64(tree_hash(self.leaves[:size]))

    def text(self, size=None):
        return f"{self.key.name}\n{len(self.leaves[:size])}\n{self.root(size)}\n"

    def head(self, size=None):
        return self.key.sign(self.text(size))

    def entry(self, manifest):
        index = self.entries.index(manifest)
        return {"index": index, "manifest": manifest, "proof": _path(self.leaves, index)}

    def earlier(self, manifest, size):
        """The head of that size, and the entry's proof under it."""
        return {"checkpoint": self.head(size), "proof": _path(self.leaves[:size], self.entries.index(manifest))}

    def standing(self, run, index=None):
        """The row of `run` in the Standings entry at `index`, by default the latest."""
        index = max(self.rows) if index is None else index
        rows = self.rows[index]
        position = [row["digest"] for row in rows].index(digest(run))
        proof = _path([leaf_hash(canonical(row)) for row in rows], position)
        found = {"row": rows[position], "rowIndex": position, "rowProof": proof}
        return self.entry(self.entries[index]) | found

    def cite(self, subject, *others, **members):
        return {
            "format": "benchlog-citation/v1",
            "subject": digest(subject),
            "checkpoint": self.head(),
            "entries": [self.entry(manifest) for manifest in (subject, *others)],
        } | members

    def prove(self, entry):
        """A .tlog-proof."""
        index = self.entries.index(entry)
        extra = b64(entry if isinstance(entry, bytes) else canonical(entry))
        lines = ["c2sp.org/tlog-proof@v1", f"extra {extra}", f"index {index}"]
        return "\n".join([*lines, *_path(self.leaves, index), "", self.head()])

    def prefix(self, size):
        proof = reference.consistency_proof(self.leaves, size) if size else []
        return {"root": self.root(size), "proof": [b64(node) for node in proof]}

    def consistency(self, size):
        return {
            "format": "benchlog-consistency/v1",
            "from": size,
            "fromRoot": self.root(size),
            "fromCheckpoint": self.head(size),
            "proof": self.prefix(size)["proof"],
            "checkpoint": self.head(),
        }
