"""`benchlog env`. Scripts that print recorded output stand in for nvidia-smi and rocm-smi."""

import csv
import os
import platform
import socket
from pathlib import Path

from harness import benchlog
from harness.converting import RESULTS, convert, specs, write

HEADER = "name, count, driver_version, memory.total [MiB], compute_cap\n"


def tool(name, script):
    os.chmod(write(name, f"#!/bin/sh\n{script}\n"), 0o755)


def prints(name, text):
    tool(name, f"/bin/cat {write(f'{name}.out', text)}")


def env(*flags):
    return benchlog("env", *flags, env={"PATH": Path.cwd()})


def spec():
    return env("--json").json["spec"]


def test_without_a_gpu_it_is_the_processor_and_never_varies():
    printed = env()
    assert printed.err == "" and printed.out == env().out
    assert spec()["hardware"]["architecture"] == platform.machine()
    assert spec()["software"]["kernel"] == f"Linux {platform.release()}"
    assert socket.gethostname() not in printed.out.split()
    assert "ExecutionEnvironment" in benchlog("digest", "-", input=printed.out).out


def test_its_output_as_a_description_is_the_same_as_here():
    file, when = RESULTS / "hyperfine.json", ["--observed-at", "2026-04-14T09:00:00Z"]
    here = convert(file, "--here", facts=when, env={"PATH": Path.cwd()})
    assert specs(here, "environment")[0] == spec()
    assert specs(convert(file, "--describe", write("machine.yaml", env().out), facts=when)) == specs(here)


def test_a_recorded_h200_gives_its_settings_and_none_of_its_state(data):
    recorded = (data / "harness/nvidia-smi/h200-query-gpu.csv").read_text()
    prints("nvidia-smi", recorded)
    idle = spec()
    hardware = {"vendor": "nvidia", "product": "NVIDIA H200", "architecture": "sm_90", "count": 1}
    assert idle["hardware"] == {**hardware, "memoryBytes": 143771 << 20}
    assert idle["software"]["driver"] == "590.48.01"
    notes = idle["settings"].pop("environmentVariables")
    assert idle["settings"] == {"powerLimitWatts": 700, "persistenceMode": True, "eccEnabled": True}
    assert notes["clocks.max.sm"] == "1980 MHz" and "clocks.applications.memory" not in notes
    before = env().out
    names, values = csv.reader(recorded.splitlines())
    passing = ("timestamp", "uuid", "serial", "hostname", "temperature", "power.draw", "clocks.current", ".used")
    busy = [" 77" if any(word in name for word in passing) else value for name, value in zip(names, values)]
    prints("nvidia-smi", f"{','.join(names)}\n{','.join(busy)}\n")
    assert env().out == before
    benchlog("digest", "-", input=before)


def test_recorded_amd_cards(data):
    prints("rocm-smi", (data / "harness/rocm-smi/rx6700xt_rocm612.json").read_text())
    product = "Navi 22 [Radeon RX 6700/6700 XT / 6800M]"
    hardware = {"vendor": "amd", "product": product, "architecture": "gfx1031", "memoryBytes": 12868124672}
    assert spec()["hardware"] == {**hardware, "count": 1}
    assert spec()["settings"]["powerLimitWatts"] == 211
    recorded = (data / "harness/rocm-smi/mi100_rocm602.json").read_text()
    prints("rocm-smi", "WARNING: a card is in a low-power state\n" + recorded)
    found = spec()["hardware"]
    assert (found["product"], found["count"]) == ("Arcturus GL-XL [Instinct MI100]", recorded.count('"card'))
    benchlog("digest", "-", input=env().out)


def test_unlike_gpus_give_what_they_share_in_any_order():
    rows = ["Osprey, 2, 590.1, 100 MiB, 10.0\n", "Kestrel, 2, 590.1, 80 MiB, 9.0\n"]
    prints("nvidia-smi", HEADER + "".join(rows))
    first = spec()
    shared = {"vendor": "nvidia", "architecture": "unspecified", "count": 2}
    assert first["hardware"] == {**shared, "product": "Kestrel + Osprey"}
    prints("nvidia-smi", HEADER + "".join(reversed(rows)))
    assert spec() == first


def test_an_old_driver_is_asked_for_fewer_fields():
    tool("nvidia-smi", 'case "$*" in *compute_cap*) exit 2; esac; echo "name, count"; echo "Tesla T4, 1"')
    assert spec()["hardware"]["product"] == "Tesla T4" and env().err == ""


def test_a_tool_that_fails_is_named():
    tool("nvidia-smi", "echo NVIDIA-SMI has failed; exit 9")
    assert "nvidia-smi reports no GPU (exit code 9)" in env().err
    assert spec()["hardware"]["architecture"] == platform.machine()


def test_here_adds_to_the_gpu_of_a_file_and_never_replaces_it():
    def environment(gpu):
        prints("nvidia-smi", f"{HEADER}{gpu}, 1, 590.1, 80 MiB, 9.0\n")
        flags = ["--here", "--observed-at", "now"]
        return specs(convert(RESULTS / "nvbench.json", facts=flags, env={"PATH": Path.cwd()}), "environment")[0]

    assert environment("Kestrel K2")["software"]["driver"] == "590.1"
    other = environment("Osprey O1")
    assert (other["hardware"]["product"], other["software"]) == ("Kestrel K2", {})
