"""What a later version has stored is refused by name, and left as it is."""

import json
import struct
import zlib
from pathlib import Path

import pytest
from harness import fiction
from harness.tiles import files_of


def advance(file, size_of_header):
    """Adds one to the version in each header of that size: a checksum of the rest, then the version."""
    data, found = bytearray(file.read_bytes()), 0
    for at in range(0, len(data) - size_of_header, 2):
        checksum, version = struct.unpack_from("=II", data, at)
        rest = slice(at + 4, at + size_of_header)
        if 0 < version < 9 and checksum == zlib.crc32(data[rest]):
            struct.pack_into("=I", data, at + 4, version + 1)
            struct.pack_into("=I", data, at, zlib.crc32(data[rest]))
            found += 1
    assert found
    file.write_bytes(data)


@pytest.mark.parametrize("size_of_header", [224, 320], ids=["entries", "derived data"])
def test_a_log(log, size_of_header):
    log.add(*fiction.parts())
    file = log.path / "data.mdb"
    advance(file, size_of_header)
    before = file.read_bytes()
    for command in ("checkpoint", "sign", "reindex"):
        assert log.json(command, status=3)["error"]["code"] == "newer-format"
    assert file.read_bytes() == before


def test_the_witnesses_objections(log):
    file = Path(f"{log.key}.objections")
    file.write_text("benchlog-signer-objections/v2\n")
    assert log.add(fiction.protocol(), status=3)["error"]["code"] == "newer-format"
    assert (file.read_text(), log.json("checkpoint")["size"]) == ("benchlog-signer-objections/v2\n", 0)


def test_a_static_site(log):
    log("publish", "site", "--pages")
    state = json.loads(Path("site/site.json").read_text())
    Path("site/site.json").write_text(json.dumps(state | {"format": state["format"] + 1}))
    before = files_of("site")
    assert log.json("publish", "site", "--pages", status=3)["error"]["code"] == "newer-format"
    assert files_of("site") == before
