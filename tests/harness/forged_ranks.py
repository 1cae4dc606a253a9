"""Rows of ranking-v2, and rows of ranking-v1 that misread their run, with their verdicts."""

from . import fiction, ranking
from .forgeries import GONE, KEY, NEEDED, PARTS, case, changed, with_standing
from .ranking import V1, V2
from .reference import digest
from .signing import Ledger, row


def measured(value, unit, metric="rate", **changes):
    """A run with one measurement and no timing."""
    measurement = {"metric": metric, "statistic": "median", "unit": unit, "value": value}
    return fiction.run(1, name=f"run-{abs(value)}", timing=None, measurements=[measurement], **changes)


def timed(statistic, **latency):
    return fiction.run(latency["median"], timing={"primaryStatistic": statistic, "latencyNs": latency})


def standings_of(*entries, policy=V2, lie=None):
    """A log that ends in Standings. `lie` maps a run's index to members that replace its row's."""
    log = Ledger(KEY, *entries)
    rows = [each | (lie or {}).get(each["index"], {}) for each in ranking.rows(log.entries, policy)]
    rows = [{name: value for name, value in each.items() if value is not GONE} for each in rows]
    return log.add_standings(rows, policy=policy)


def places():
    runs = [fiction.run(7000), fiction.run(7001, interval=(7000, 7100)), fiction.run(9000), fiction.run(9500)]
    runs[0] = changed(runs[0], "spec.timing.latencyNs.confidence95", [6900, 7050])
    log, active = standings_of(*NEEDED, *runs), {"state": "active"}
    shared = "the log asserts shared rank 1 of 4 (2 tied, position 2) at size 6"
    yield case("a shared rank", with_standing(log, runs[1]), **active, rank=1, place=(2, 2), both_say=shared)
    expected = {"rank": 1, "place": (1, 2), "expect_rank": 1, "both_say": "but it is shared"}
    yield case("an expected rank that is shared", with_standing(log, runs[0]), **active, **expected)
    last = {"rank": 3, "place": (4, 1), "both_say": "ordered lowest first", "neither_says": "shared"}
    yield case("a rank of its own", with_standing(log, runs[3]), **active, **last)
    for name, lie in [
        ("rank 0", {"rank": 0}),
        ("a position before its rank", {"position": 1}),
        ("a position past its group", {"position": 5}),
        ("a group larger than the table", {"of": 5}),
        ("no position", {"position": GONE}),
        ("a fractional position", {"position": 3.5}),
        ("a position of 2^32 more", {"position": 2**32 + 3}),
        ("a tie of none", {"tied": 0}),
        ("no count of ties", {"tied": GONE}),
        ("a tie past its group", {"tied": 4}),
        ("first place from behind its tie", {"rank": 1, "tied": 2}),
    ]:
        cited = with_standing(standings_of(*NEEDED, *runs, lie={4: lie}), runs[2])
        yield case(f"a v2 row with {name}", cited, "standing")
    widest = with_standing(standings_of(*NEEDED, *runs, lie={4: {"tied": 3}}), runs[2])
    yield case("a tie to the end of its group", widest, **active, rank=2, place=(3, 3))
    cited = with_standing(standings_of(*NEEDED, *runs, policy=V1, lie={4: {"position": 3, "tied": 1}}), runs[2])
    yield case("a v1 row with a position", cited, "standing")


def misreadings():
    def cited(run, policy, *others, lie=None):
        return with_standing(standings_of(*NEEDED, run, *others, policy=policy, lie={2: lie or {}}), run)

    first, alone = {"state": "active", "rank": 1}, {"place": (1, 1)}
    misranked = first | {"findings": ("misranked",)}
    slow, quick = measured(120, "tflops"), measured(900, "tflops")
    yield case("the lowest rate first under v1", cited(slow, V1, quick), **misranked)
    yield case("the highest rate first under v2", cited(quick, V2, slow), **first, **alone, both_say="highest first")
    tail = timed("p95", median=8000, p95=9000)
    yield case("a p95 ranked by its median", cited(tail, V1), **misranked, both_say="p95 latency of 9.00 µs")
    yield case("a p95 ranked as one", cited(tail, V2), **first, **alone)
    yield case("a v2 row with the median for a p95", cited(tail, V2, lie={"value": 8000}), "standing")
    yield case("a p95 that equals its median", cited(timed("p95", median=8000, p95=8000), V1), **first)
    for name, run, reason in [
        ("no p95", timed("p95", median=8000), "lacks the statistic"),
        ("a time of 0", timed("median", median=0), "not above zero"),
        ("a negative time", measured(-5, "ns", "latency"), "not above zero"),
    ]:
        yield case(f"a v1 rank for {name}", cited(run, V1), **misranked)
        yield case(f"no v2 rank for {name}", cited(run, V2), state="active", both_say="no rank", says=reason)
        [ranked] = ranking.rows([*NEEDED, run], V1)
        yield case(f"a v2 rank for {name}", cited(run, V2, lie=ranked | {"position": 1, "tied": 1}), "standing")
    empty = changed(fiction.run(1), "spec.timing", GONE)
    lie = row(fiction.run(1), 2, 1, 1) | {"digest": digest(empty), "value": 0}
    yield case("no rank without a measurement", cited(empty, V1), state="active", says="no measurement")
    yield case("a rank without a measurement", cited(empty, V1, lie=lie), "standing")
    retracted = Ledger(KEY, *PARTS, slow).add_standings([row(slow, 5, state="retracted")])
    yield case(
        "a rate with no rank to doubt", with_standing(retracted, slow), state="retracted", findings=("retracted",)
    )


def directions():
    units = [*ranking.RATES, *(f"{amount}_s" for amount in ranking.AMOUNTS.split()), *ranking.TIMES]
    units += "a_per_s a_per_sec a_per_second per_s a_per_sx rows_s ib_s ops mops tbps xx gb kflop_s".split()
    metrics = "throughput goodput mem_bandwidth speedup_vs_torch a_throughput_b throughputs nospeedup".split()
    pairs = [("rate", unit) for unit in units] + [(metric, "pct") for metric in metrics] + [("throughput", "ms")]
    for metric, unit in pairs:
        run = measured(5, unit, metric)
        findings = ("misranked",) * ranking.higher_is_better(metric, unit)
        cited = with_standing(standings_of(*NEEDED, run, policy=V1), run)
        yield case(f"{metric} in {unit} under v1", cited, state="active", rank=1, findings=findings)


def wording():
    for run, said in [
        (measured(0.31, "ns", "latency"), "latency of 0.31 ns"),
        (measured(2.191e-4, "s", "score"), "score of 219.1 µs"),
        (measured(1.5, "tokens_s", "output_rate_tps"), "output rate of 1.5 tokens/s"),
        (measured(900, "gib_per_s"), " of 900 GiB/s"),
    ]:
        run = changed(run, "spec.measurements.0.statistic", "unspecified")
        cited = Ledger(KEY, *NEEDED, run).cite(run, *NEEDED)
        yield case(f"the words {said.strip()}", cited, state="unknown", both_say=said, neither_says="unspecified")


GROUPS = wording, places, misreadings, directions
