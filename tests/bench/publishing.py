"""`publish --pages` on the catalog: at first, and after one new run."""

import shutil
import statistics

from figures import duration, number, report, volume, wall_time
from harness import Log
from trial import another, command, find_template, leader_of_largest_group


def files_of(site):
    return {path: path.stat() for path in site.rglob("*") if path.is_file()}


def measure_publishing(folder):
    log, site = Log.create(folder / "log"), folder / "site"
    log("import", "--standings", find_template(folder))
    publish, leader = command(log, "publish", "--pages", site), leader_of_largest_group(log)

    def afresh():
        shutil.rmtree(site, ignore_errors=True)
        return wall_time(*publish)

    def after_one_run(position):
        before = {path: status.st_mtime_ns for path, status in files_of(site).items()}
        log.add(another(leader, position), flags=["--standings"])
        seconds = wall_time(*publish)
        return seconds, sum(before.get(path) != status.st_mtime_ns for path, status in files_of(site).items())

    report("`publish --pages` of the catalog", statistics.median(afresh() for _ in range(3)), duration, at_most=20)
    report("the size of its files", sum(status.st_size for status in files_of(site).values()), volume, at_most=400e6)
    times, counts = zip(*map(after_one_run, range(3)))
    report("again, after one run in the largest group", statistics.median(times), duration, at_most=1)
    report("the files that this writes", max(counts), number, at_most=300)
