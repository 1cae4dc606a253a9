"""The browser's verify(), with each of its options, gives the verdicts and figures of benchlog-verify."""

import base64
import hashlib
import json

import pytest
from harness import ROOT, forged_signatures, run, verdicts

pytestmark = [pytest.mark.plain, pytest.mark.xdist_group("browser")]

# A file travels without the spaces that pad it to a limit.
VERIFY = """(calls) => Promise.all(calls.map(async ([start, size, trust, options]) => {
  const file = new Uint8Array(size).fill(32);
  file.set(Uint8Array.from(atob(start), (char) => char.charCodeAt(0)));
  const authors = (await Promise.all(options.authors.map(readAuthors))).flat();
  const outcome = await verify(file, trust, { ...options, authors, files: options.files && new Map(options.files) });
  return JSON.parse(JSON.stringify(outcome));
}))"""


def call_of(case):
    options = {
        "expectRank": case.expect_rank,
        "expectDigest": case.expect_digest,
        "expectSpeedup": case.expect_speedup,
        "expectAuthors": case.expect_authors,
        "authors": [{"name": name, "text": text} for name, text in case.authors],
        "files": case.files and [(f"sha256:{hashlib.sha256(data).hexdigest()}", "a file") for data in case.files],
    }
    given = {name: value for name, value in options.items() if value is not None}
    return [base64.b64encode(case.file.rstrip(b" ")).decode(), len(case.file), case.trust, given]


@pytest.fixture(scope="module")
def verify(offline, tmp_path_factory):
    """verify(*cases) is the outcome of each."""
    path = tmp_path_factory.mktemp("scripts") / "verify.html"
    script = run("sh", ROOT / "src/web/bundle.sh", ROOT / "src/web/scripts/verify.js").out
    offered = "Object.assign(globalThis, { verify, readAuthors });"
    path.write_text(f'<meta charset="utf-8"><script type="module">{script}{offered}</script>', "utf-8")
    offline.visit(path.as_uri())
    return lambda *cases: offline.evaluate(f"({VERIFY})({json.dumps([call_of(case) for case in cases])})")


# The page's own tests drop the others into it.
CASES = [case for case in verdicts.cases() if case.expect_rank or case not in verdicts.forgeries.cases()]


@pytest.fixture(scope="module")
def outcomes(verify):
    return dict(zip(CASES, verify(*CASES), strict=True))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_verdict_is_the_one_that_the_file_deserves(outcomes, case):
    lines, facts = outcomes[case]["lines"], outcomes[case]["facts"]
    text = "\n".join(line["message"] for line in lines)
    assert outcomes[case]["result"] == ("fails" if case.code else "holds"), text
    assert [line["code"] for line in lines if line["verdict"] == "fault"] == [case.code] * bool(case.code)
    findings = [line["code"] for line in lines if line["verdict"] == "finding"]
    assert findings == [code for code in case.findings if code not in verdicts.SCHEMA_FINDINGS]
    place = facts.get("place", {})
    assert (facts.get("state"), place.get("rank")) == (case.state, case.rank)
    assert (place.get("position"), place.get("tied")) == case.place
    verdicts.check_facts(case, facts.get("signers"), facts.get("table"), text)


@pytest.mark.parametrize("name", forged_signatures.UNUSABLE_LISTS)
def test_an_unusable_list_of_authors_is_refused(verify, offline, name):
    file = json.dumps({"name": "team", "text": forged_signatures.UNUSABLE_LISTS[name][0]})
    assert offline.evaluate(f"readAuthors({file}).then(() => '', (error) => error.message)").startswith("team:")
