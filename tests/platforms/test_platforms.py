"""The static verifier, musl, arm64 with large pages, and the least versions of libraries."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import BUILD, EXAMPLES, ROOT, VERIFY, Log, benchlog_verify, fiction, forgeries, run
from harness.logs import ORIGIN

pytestmark = pytest.mark.plain

STATIC = BUILD / "static/benchlog-verify"


def check_gives_the_same_reports(verifier, cases):
    for case in cases:
        Path("file").write_bytes(case.file)
        Path("trust").write_text(case.trust)
        words = ("--json", "--trust", "trust", "file")
        usual, other = (run(program, *words, status=None) for program in (VERIFY, verifier))
        assert (other.status, other.out) == (usual.status, usual.out), case.name


def test_the_static_verifier_needs_no_library_and_gives_the_same_reports():
    assert not re.search("NEEDED|INTERP", run("readelf", "-d", "-l", STATIC).out)
    check_gives_the_same_reports(STATIC, list(forgeries.cases())[::4])


def test_make_names_a_library_that_is_too_old(tmp_path):
    Path("libcurl.pc").write_text("Name: libcurl\nDescription: old\nVersion: 7.68.0\n")
    result = run("make", "-C", ROOT, f"BUILD={tmp_path}/build", env={"PKG_CONFIG_PATH": tmp_path}, status=2)
    assert "needs libcurl 7.81.0 or later, and found 7.68.0" in result.err


@pytest.mark.slow
def test_the_verifier_builds_with_musl_without_gnu_extensions_and_gives_the_same_reports():
    """memmem is in POSIX.1-2024, which Debian's musl predates."""
    machine = run("gcc", "-print-multiarch").out.strip()
    os.mkdir("include")
    for name in ("sodium", "sodium.h", "cjson"):
        os.symlink(f"/usr/include/{name}", f"include/{name}")
    for folder in ("/usr/include", f"/usr/include/{machine}"):
        shutil.copytree(f"{folder}/openssl", "include/openssl", dirs_exist_ok=True)
    Path("posix.h").write_text("#include <stddef.h>\nvoid *memmem(const void *, size_t, const void *, size_t);\n")
    layers = [f"src/{name}" for name in ("base", "json", "tlog", "record", "verify")]
    folders = [*layers, "tools/cli", "tools/benchlog-verify", "tools/platforms", "tests/platforms"]
    sources = [file for folder in folders for file in ROOT.glob(f"{folder}/*.c") if file.name != "pipeline.c"]
    run(
        *("musl-gcc", "-std=c11", "-D_DEFAULT_SOURCE", "-include", "posix.h", "-Wall", "-Werror", "-static"),
        *("-Iinclude", "-Iinclude/cjson", f"-I{ROOT}/src", f"-I{ROOT}/tools", f"-I{BUILD}/gen"),
        *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", *sources, *ROOT.glob("src/render/*.c")),
        *(f"/usr/lib/{machine}/lib{name}.a" for name in ("sodium", "crypto")),
        *("-o", "verify"),
        timeout=600,
    )
    check_gives_the_same_reports("./verify", forgeries.cases())


@pytest.fixture(scope="module")
def arm64(once):
    """A build folder whose programs run under qemu-user, with pages of 64 KiB."""
    built = BUILD / "arm64"
    root = built / "root"
    units = [f"tests/unit/{source.stem}" for source in ROOT.glob("tests/unit/*.c")]

    def fill(folder):
        here = os.path.relpath(BUILD, ROOT)
        goals = " ".join(["all", *(f"{here}/arm64/{unit}" for unit in units)])
        run("make", "-C", ROOT, f"BUILD={here}", "WERROR=1", f"ARM64_GOALS={goals}", "arm64",
            env={"LDFLAGS": None}, timeout=1800)
        for name in ("benchlog", "benchlog-verify", *units):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f'#!/bin/sh\nexec qemu-aarch64 -p 65536 -L "{root}" "{built / name}" "$@"\n')
            (folder / name).chmod(0o755)

    return once("arm64", fill)


@pytest.mark.slow
@pytest.mark.parametrize("tests", ["unit", "cli/test_vectors.py", "cli/test_frozen.py", "cli/test_import.py"])
def test_the_core_tests_pass_on_arm64(arm64, tests):
    command = (sys.executable, "-m", "pytest", "-m", "not plain", ROOT / "tests" / tests)
    run(*command, env={"BUILD": arm64, "PYTEST_XDIST_WORKER": None}, timeout=1800)


@pytest.mark.slow
def test_a_log_its_tiles_and_its_citations_move_between_the_two(arm64, export):
    def there(log, *arguments, **options):
        return run(arm64 / "benchlog", "--log", log.path, *arguments, timeout=900, **options)

    def files(folder):
        return {path.relative_to(folder): path.read_bytes() for path in Path(folder).glob("tile/**/*")
                if path.is_file()}

    native, foreign = Log.create("native"), Log("foreign")
    foreign.trust.write_text(there(foreign, "init", "--origin", ORIGIN).out)
    native("import", export, EXAMPLES / "catalog")
    there(foreign, "import", export, EXAMPLES / "catalog")
    assert os.path.getsize("foreign/data.mdb") <= 1.05 * os.path.getsize("native/data.mdb")
    native("publish", "native-site")
    there(foreign, "publish", "foreign-site")
    assert files("native-site") == files("foreign-site") != {}

    foreign.add(*fiction.parts(), fiction.run(1), flags=["--standings"])
    there(native, "standings")
    foreign("audit", "--trust", foreign.trust)
    there(native, "audit", "--trust", native.trust)
    for log in (native, foreign):
        citation = log("cite", "tern-4096x4096-k2").out
        assert there(log, "cite", "tern-4096x4096-k2").out == citation
        Path("run.json").write_text(citation)
        report = run(arm64 / "benchlog-verify", "--trust", log.trust, "run.json").out
        assert report == benchlog_verify("--trust", log.trust, "run.json").out
