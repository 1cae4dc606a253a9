"""Makes seeds from the fictional examples and fuzzes each parser in turn.

Corpora stay in build/fuzz/work, so each campaign goes on from the last. An input that fails is
saved there too; `FUZZ_PARSER=NAME ../fuzzer FILE`, run in that folder, shows the failure again.
"""

import argparse
import gzip
import json
import re
import shutil
import sys

from harness import BUILD, EXAMPLES, Log, benchlog, fiction, reference, run, site

WORK = BUILD / "fuzz" / "work"
PARSERS = ("json", "yaml", "reader", "manifest", "note", "tile", "verify", "request", "secret")
RUN = "tern-4096x4096-k2"


def input_seeds():
    sources = [*sorted(EXAMPLES.glob("catalog/*")), EXAMPLES / "bundle.yaml"]
    documents = [part for path in sources for part in path.read_text().split("\n---\n")]
    entries = benchlog("canon", *sources).out.splitlines()
    bundle = fiction.bundle(551717)
    rows = site.lines({"table": "sources", "row": {}}, site.run_row(bundle, retractedAt="2026-03-02"))
    texts = [
        rows,
        site.page(bundle),
        site.lines(*fiction.parts()),
        json.dumps([bundle, {"run": {"digest": None}, "manifest": bundle}], indent=1),
        json.dumps({"operations": [fiction.operation()], "runs": [bundle]}),
        "---\n".join(documents[:3]),
    ]
    packed = [gzip.compress(rows.encode()), run("zstd", "-c", input=rows).stdout]
    return {
        "json": [*entries, '["\\ud83d\\ude80\\u00e9\\n", -0, 1e21, 5e-324, true, null, {"€": {}}]'],
        "yaml": [*documents, "%YAML 1.2\n---\na: &x [0x1f, 0o7, -.5e1, !!str ~]\n? b\n: *x\nc: >\n d\n"],
        "reader": [*texts, *packed, (EXAMPLES / "bundle.yaml").read_text()],
        "manifest": [*entries, *(json.dumps(json.loads(entry), indent=1) for entry in entries[-3:])],
    }


def log_seeds():
    """Makes the log that the fuzzer holds verdicts against."""
    log = Log.create(WORK / "log")
    heads = [log("checkpoint").out]
    for step in (
        ("import", EXAMPLES / "catalog"),
        ("attest", RUN, "--type", "reproduced", "--author", "Ada", "--note", "Agreed."),
        ("standings",),
        ("retract", RUN, "--reason", "A wrong clock."),
    ):
        log(*step)
        heads.append(log("checkpoint").out)
    size, older = (int(head.splitlines()[1]) for head in (heads[-1], heads[1]))
    manifests = [log.json("show", f"@{index}")["manifest"] for index in range(size)]
    entries = [reference.canonical(manifest) for manifest in manifests]
    (WORK / "entries").write_bytes(b"\n".join(entries))
    (WORK / "heads").write_text("".join(heads))
    log("token", "add", "ci")
    witness = benchlog("keygen", "--witness", "--key", WORK / "witness.key", "--name", "w.example").out
    consistency = log("prove", "--from", older).out
    page = [{"format": "benchlog-checkpoints/v1", "size": 1000, "time": 9, "earlier": [1, 2]}]
    evidence = {"format": "benchlog-evidence/v1", "known": heads[-1], "offered": heads[1]}
    return {
        "note": [*heads, log.vkey, f"log {log.vkey}\nwitness w {witness}group g any w\nquorum g\n"],
        "tile": [
            *("tile/0/x001/234.p/5", "tile/entries/000"),
            b"".join(len(entry).to_bytes(2, "big") + entry for entry in entries[:3]),
            site.lines(*page, {"time": 8, "checkpoint": heads[1]}),
        ],
        "verify": [
            *(log("cite", ref).out for ref in (RUN, "@0", f"@{older - 1}")),
            *(log("prove", RUN).out, consistency, heads[-1], json.dumps(evidence)),
        ],
        "request": [
            f"old {older}\n{heads[1].splitlines()[2]}\n\n{heads[-1]}",
            "/api/v1/records/sha256%3A4a8d/citation?format=bibtex&at=7",
            "kind=run&since=2026-03-01&state=active&title=a+b%C3%A9&limit=3",
            *("br, gzip;q=0.5, *;q=0", "https://user:secret@example.org/log?key=1"),
        ],
        "secret": [path.read_bytes() for path in WORK.glob("log.key*")],
        "manifest": entries[older:],
    }


def prepare():
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(parents=True)
    for family, seeds in enumerate((input_seeds(), log_seeds())):
        for parser, contents in seeds.items():
            (WORK / parser).mkdir(exist_ok=True)
            for number, content in enumerate(contents):
                data = content.encode() if isinstance(content, str) else content
                (WORK / parser / f"seed-{family}-{number}").write_bytes(data)
    (WORK / "ready").touch()


def fuzz(parser, seconds):
    flags = (f"-max_total_time={seconds}", "-timeout=10", f"-artifact_prefix={parser}-")
    result = run(
        BUILD / "fuzz" / "fuzzer", *flags, parser,
        env={"FUZZ_PARSER": parser}, cwd=WORK, status=None, timeout=seconds + 300,
    )  # fmt: skip
    done = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", result.err)
    if result.status == 0:
        print(f"{parser:10}{int(done[1]):12,} executions{int(done[2]):7,} edges", flush=True)
    else:
        print(f"{parser} FAILED, in {WORK}:\n{result.err[-4000:]}", flush=True)
    return result.status == 0


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--seconds", type=int, required=True)
    arguments.add_argument("parsers", nargs="*", default=PARSERS)
    options = arguments.parse_args()
    if not (WORK / "ready").exists():
        prepare()
    sys.exit(not all([fuzz(parser, options.seconds) for parser in options.parsers]))


if __name__ == "__main__":
    main()
