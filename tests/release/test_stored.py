"""What either version has stored, in the hands of the other."""

import itertools
import json
import random
from pathlib import Path

import pytest
from harness import BENCHLOG, EXAMPLES, Log, benchlog_verify, fiction, reference, run, signing
from harness.api import Api, new_token
from harness.reference import digest
from harness.tiles import filler

pytestmark = [pytest.mark.slow, pytest.mark.plain]

ADA = signing.SshKey("ada")
SIGNED, RIVAL = fiction.run(7000), fiction.run(8000, implementation=fiction.implementation("heron"))


def evidence(log, ref):
    return log("cite", ref).out, log("prove", ref).out


def names(log, *words):
    return [item["name"] for item in log.json("find", *words)["results"]]


def test_a_released_log_of_the_real_catalog_opens_whole_and_keeps_its_standings(release, export):
    old = release.create("log")
    old("import", export, "--maintainer", "--standings")
    new, before = Log(old.path), (old.path / "data.mdb").read_bytes()
    runs = [f"@{item['index']}" for item in old.json("find", "kind=run")["results"][::100]]
    cited = [evidence(old, ref) for ref in runs]
    assert new.json("audit", "--trust", new.trust)["root"] == old.json("checkpoint")["root"]
    assert [evidence(new, ref) for ref in runs] == cited
    assert (old.path / "data.mdb").read_bytes() == before
    assert not new.json("standings")["added"]
    new("reindex")
    assert [evidence(new, ref) for ref in runs] == cited
    old("audit", "--trust", old.trust)


def test_both_versions_write_the_same_log_while_nothing_new_is_asked_for(release):
    old = release.create("old")
    new = old.copy("new")
    for log in (old, new):
        log("import", EXAMPLES / "catalog", "--standings")
        log.add(*fiction.parts(), SIGNED, signing.correction(SIGNED), flags=["--maintainer"])
        log("import", EXAMPLES / "bundle.yaml", "--standings")
    assert new("checkpoint").out == old("checkpoint").out
    for ref in ("swift-4096x4096-k2", "tern-4096x4096-k2", digest(SIGNED)):
        assert evidence(new, ref) == evidence(old, ref)


@pytest.mark.parametrize("seed", range(2))
def test_the_versions_take_turns_on_one_log_and_lose_nothing(release, seed):
    chance, numbers = random.Random(seed), itertools.count(1)
    versions = [release.create("log"), Log("log")]
    Path("seen").write_text(versions[seed % 2].add(*fiction.parts())["checkpoint"])
    active, acknowledged = [], {}
    for step in range(24):
        log = chance.choice(versions)
        runs = [fiction.run(next(numbers)) for _ in range(chance.choice([1, 2, 150]))]
        first = log.json("checkpoint")["size"]
        log.add(*runs, flags=chance.choice([[], ["--standings"], ["--no-sign"]]))
        acknowledged |= {digest(each): index for index, each in enumerate(runs, first)}
        active += runs
        chance.choice(versions)("sign")
        chance.choice(versions)("retract", digest(active.pop(0)), "--reason", f"step {step}")
        chance.choice(versions)(chance.choice(["standings", "standings", "reindex", "recover"]))
        for reader in versions:
            reader("audit", "--trust", reader.trust, "--since", "seen", "--save", "seen")
            assert not active or reader.json("show", digest(active[-1]))["rank"] == len(active)
            assert names(reader, "--name", runs[-1]["metadata"]["name"], "kind=run")
    for reader in versions:
        found = reader.json("find", "kind=run", "--limit", len(acknowledged))["results"]
        assert {item["digest"]: item["index"] for item in found} == acknowledged
        reader("audit", "--all-standings")


def test_keys_tokens_mirrors_and_published_copies_pass_back_and_forth(release, start):
    old = release.create("log")
    new, size = Log("log"), 0
    for turn, (writer, other) in enumerate([(old, new), (new, old)] * 2):
        program, mirror = (BENCHLOG, Log("mirror")) if other is new else (release.benchlog, release("mirror"))
        token = new_token(writer, f"ci{turn}", "--rate", "60")
        server = start(program, "serve", "--log", "log", "--listen", "127.0.0.1:0")
        size = Api(server.url, token).submit(*filler(size, size + 100)).json["size"]
        server.stop()
        assert writer.json("show", f"@{size - 1}")["logged"]["submitter"] == f"ci{turn}"
        with open(new.trust, "a") as trust:
            trust.write(writer("rotate").out)
        other("rotate", "--retire")
        writer("publish", "site")
        events = mirror("mirror", "site", "--trust", new.trust, "--follow", "--once").out
        assert events.count('"event":"entry"') == 100
        for copy in (Log("mirror"), release("mirror"), Log("site"), release("site")):
            assert copy.json("audit", "--trust", new.trust)["root"] == reference.root(filler(0, size))
    assert len(old.json("token", "list")["tokens"]) == 4


@pytest.fixture
def signed(log):
    """Its first run has a Signature, and its Standings are ranking-v1."""
    log.add(*fiction.parts(), fiction.implementation("heron"), signing.signature(SIGNED, ADA))
    log.add(SIGNED, RIVAL, flags=["--standings"])
    return log


def test_the_released_verifier_accepts_a_plain_citation_of_a_signed_run(release, signed):
    Path("plain.json").write_text(signed("cite", digest(SIGNED)).out)
    assert release.verify("--json", "--trust", signed.trust, "--strict", "--expect-rank", 1, "plain.json").json["ok"]


def test_the_released_verifier_refuses_the_new_formats(release, signed):
    for command, code in ((("cite", "--signatures"), "version"), (("table",), "format")):
        Path("new.json").write_text(signed(*command, digest(SIGNED)).out)
        benchlog_verify("--trust", signed.trust, "new.json")
        report = release.verify("--json", "--trust", signed.trust, "new.json", status=1).json
        assert [fault["code"] for fault in report["faults"]] == [code]


@pytest.mark.parametrize("policy", ["ranking-v1", "ranking-v2"])
def test_the_released_mirror_and_audit_get_through_a_log_with_signatures(release, signed, serve, policy):
    signed("standings", "--policy", policy)
    signed("publish", "site", "--pages")
    root, trust = signed.json("checkpoint")["root"], ("--trust", signed.trust)
    for number, source in enumerate(("site", serve(signed).url)):
        old, new = release(f"mirror{number}"), Log(f"mirror{number}")
        old("mirror", source, *trust)
        direct = run(release.benchlog, "--json", "--log", source, "audit", *trust).json
        for report in (old.json("audit", *trust), new.json("audit", *trust), direct):
            assert (report["faults"], report["root"]) == ([], root)
        assert [signer["fingerprint"] for signer in new.json("show", digest(SIGNED))["signers"]] == [ADA.fingerprint]
        assert names(new, f"signer={ADA.fingerprint}") == ["run-7000"]
        assert new.json("cite", digest(SIGNED))["standing"] == signed.json("cite", digest(SIGNED))["standing"]


def test_the_release_refuses_the_folder_of_a_log_with_signatures_and_leaves_it_alone(release, signed):
    """It would file them wrongly, and call their index damaged."""
    before = (signed.path / "data.mdb").read_bytes()
    for command in ("audit", "sign", "reindex", "recover", "standings"):
        assert release(signed).json(command, status=3)["error"]["code"] == "newer-format"
    assert (signed.path / "data.mdb").read_bytes() == before


def test_the_release_can_add_to_a_ranking_v2_log(release, log):
    old = release(log)
    log.add(*fiction.parts(), fiction.run(10))
    log("standings", "--policy", "ranking-v2")
    old.add(fiction.run(5))
    for step in ("audit", "standings", "audit", "reindex"):
        old(step)
        log("audit", "--all-standings")
        benchlog_verify("--trust", log.trust, "-", input=log("cite", "run-10").out)
    log.add(fiction.run(1), flags=["--standings"])
    standing = log.json("cite", "run-10")["standing"]
    assert (standing["manifest"]["spec"]["policy"], standing["row"]["position"]) == ("ranking-v2", 3)
    log("audit", "--all-standings")


@pytest.mark.parametrize("setting", [("--checkpoint-interval", "0.001s"), ("--state", "state")], ids=lambda s: s[0])
def test_the_release_neither_ignores_nor_drops_a_setting_that_it_does_not_know(release, log, setting):
    if setting[0] == "--state":
        Path("state").mkdir()
        Path(f"{log.key}.state").rename("state/signer.state")
    before = log.json("config", *setting)
    for words in (("config", "--unset", "published"), ("recover",), ("import", "-")):
        refusal = release(log).json(*words, input=json.dumps(fiction.protocol()), status=3)
        assert refusal["error"]["code"] == "newer-format"
    assert log.json("config") == before
    log.add(fiction.protocol())
