"""publish --pages: the pages as files."""

import html
import json
import random
import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from harness import benchlog_verify, fiction
from harness.pages import table_cells, words
from harness.reference import digest


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def shown(page):
    return words(re.search(r"<main.*</main>", page.decode(), re.S)[0])


def test_every_record_has_a_page_and_a_citation_and_every_link_is_a_file(examples_log, tmp_path):
    log = examples_log.copy(tmp_path / "log")
    log("supersede", "heron-4096x4096-k2", "--by", "tern-4096x4096-k2", "--reason", "rerun")
    log("standings")
    log("publish", "site", "--pages")
    records = log.json("find", "limit=1000")
    folders = [Path("site/records", record["digest"]) for record in records["results"]]
    report = benchlog_verify("--trust", log.trust, "--json", *(f"{one}/citation.json" for one in folders), status=None)
    assert [file["digest"] for file in report.json["files"]] == [folder.name for folder in folders]
    assert all((folder / "index.html").exists() for folder in folders)
    pages = [page for page in Path("site").rglob("*.html") if page.name != "verify.html"]
    kinds = {page.relative_to("site").parts[0] for page in pages}
    assert kinds == {"index.html", "browse", "leaders", "records", "groups", "history", "hardware", "projects"}
    for page in pages:
        text = page.read_text()
        assert f"shows the log at size {records['size']}" in text
        for link in re.findall(r'(?:href|src|action)="(?!https://)([^"#]+)', text):
            assert (page.parent / unquote(html.unescape(link))).is_file() and link[0] != "/", (page, link)
    assert {feed.parent for feed in Path("site").rglob("feed.atom")} == {Path("site"), *Path("site/projects").iterdir()}


def test_a_new_run_in_a_large_group_rewrites_its_badges_and_little_else(log):
    log.add(*fiction.parts(), *(fiction.run(1000 + ns) for ns in range(60)), flags=["--standings"])
    log("publish", "site", "--pages")
    assert log.json("publish", "site", "--pages")["files"] == 0
    log.add(fiction.run(5), flags=["--standings"])
    assert log.json("publish", "site", "--pages")["files"] < 60 + 40
    site = contents("site")
    assert b"rank 61 of 61" in site[f"badges/{digest(fiction.run(1059))}.svg"]
    assert "rank 60 of 60 in this log at size 66" in shown(site[f"records/{digest(fiction.run(1059))}/index.html"])
    assert "rank 2 of 61" in shown(site[f"records/{digest(fiction.run(1000))}/index.html"])


@pytest.mark.parametrize("seed", [1, 2])
def test_a_site_that_grew_says_what_one_written_at_once_says(log, seed):
    choose, runs = random.Random(seed), []
    workloads, boards = [fiction.workload(rows) for rows in (1, 2)], [fiction.environment(name) for name in "xy"]
    kernels = [fiction.implementation(name) for name in ("wren", "swift")]
    log.add(*fiction.parts(), *boards)
    late = [*workloads, *kernels]
    for step, ns in enumerate(choose.sample(range(1000, 2000), 12)):
        if runs and step % 4 == 3:
            log("retract", runs.pop(choose.randrange(len(runs))), "--reason", "wrong")
        elif runs and step % 4 == 2:
            log("attest", choose.choice(runs), "--type", "issue", "--author", "robin", "--note", f"odd {step}")
        else:
            parts = {"workload": workloads, "environment": boards, "implementation": kernels}
            log.add(fiction.run(ns, **{role: choose.choice(choices) for role, choices in parts.items()}))
            runs.append(f"run-{ns}")
        log("publish", "grown", "--pages")
        if late and step > 3:
            log.add(late.pop(choose.randrange(len(late))))
            log("publish", "grown", "--pages")
    log("publish", "whole", "--pages")

    def said(folder):
        files = {path: text for path, text in contents(folder).items() if re.search(r"index\.html|\.svg|\.txt", path)}
        texts = {path: shown(text) if path.endswith("html") else text.decode() for path, text in files.items()}
        return {path: re.sub(r"(size|Root at size) \d+( \S+=)?", "", text) for path, text in texts.items()}

    assert said("grown") == said("whole")


def test_a_long_list_goes_on_in_further_files(log):
    notes = [
        {
            "apiVersion": "benchlog/v1",
            "kind": "Attestation",
            "metadata": {"name": f"note-{n}"},
            "spec": {"subjectDigest": digest(fiction.run()), "type": "issue", "author": "robin", "note": f"n{n}",
                     "attestedAt": "2026-03-02T00:00:00Z"},
        }
        for n in range(101)
    ]
    log.add(*fiction.parts(), fiction.run(), *notes)
    log("publish", "site", "--pages")
    folder = Path("site/records", digest(fiction.run()))
    following = re.search(r'rel="next" href="([^#]+)', (folder / "index.html").read_text())[1]
    assert "Showing 101 to 101 of 101" in (folder / following).read_text()


def test_pages_of_a_later_version_are_left_alone(log):
    log.add(*fiction.parts(), fiction.run())
    log("publish", "site", "--pages")
    Path("site/site.json").write_text(json.dumps({"format": 2}))
    assert "later version" in log("publish", "site", "--pages", status=3).err
    Path("site/site.json").unlink()
    log("publish", "site", "--pages")
    assert table_cells(Path("site/leaders/index.html").read_text(), "best") == ["8.00 µs median latency"]
