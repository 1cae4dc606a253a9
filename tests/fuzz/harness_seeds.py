"""Seeds for the fuzzers of harnesses.c, from the fictional results."""

from harness.converting import RESULTS


def harness_seeds():
    def read(pattern):
        return [path.read_text() for path in sorted(RESULTS.glob(pattern))]

    names = ("nvbench", "google-benchmark", "pytest-benchmark", "hyperfine", "vllm")
    seeds = {name: read(f"{name}.json") for name in names}
    seeds["flashinfer"] = ["".join(read("flashinfer/*"))]
    seeds["csv"] = [*read("*.csv"), "Title\n\nN;A;B\n1.024;0,5;nan\n2.048;1,5;2\n"]
    seeds["any-harness"] = [seed for family in seeds.values() for seed in family]
    seeds["gpus"] = [
        "name, count, memory.total [MiB], compute_cap, ecc.mode.current\nKestrel K2, 1, 81920 MiB, 9.0, [N/A]\n",
        '{"card0": {"Card Series": "Osprey", "GFX Version": "gfx90a"}, "system": {"Driver version": "6.8"}}',
    ]
    return seeds
