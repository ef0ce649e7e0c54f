"""Run the suites, check that the scores agree, and print each table with its worst ratio first."""

import argparse
import compileall
import re
import sys
import warnings

import synthcheck
from benchmarks import (
    adherence_cases,
    attack_cases,
    database_cases,
    metric_cases,
    model_cases,
    privacy_cases,
    process_cases,
    report_cases,
    scale,
    sequences,
    whole_job_cases,
)
from benchmarks.discernment import command as discernment
from benchmarks.timing import best_time

SUITES = {
    "adherence": adherence_cases.cases,
    "reports": report_cases.cases,
    "command": process_cases.cases,
    "privacy": privacy_cases.cases,
    "metrics": metric_cases.cases,
    "models": model_cases.cases,
    "shapes": report_cases.shape_cases,
}
ON_REQUEST = {"job": whole_job_cases.cases, "databases": database_cases.cases}
SLACK, SLOW = 0.002, 0.010
PEER_TIMES = {}


def duration(seconds):
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:,.1f} s"


def measure(case):
    """Give a case's ratio, whether it met its target, and its row of the table."""
    sides = case.prepare()
    ours, score = sides.ours() if sides.self_timed else best_time(sides.ours, sides.seconds)
    key = sides.shared or case.name
    if key not in PEER_TIMES:
        PEER_TIMES[key] = best_time(sides.theirs, sides.seconds)
    theirs, wanted = PEER_TIMES[key]
    theirs *= sides.scale
    score = sides.agree() if sides.agree else score
    if not abs(score - wanted) <= sides.tolerance:
        sys.exit(f"{case.name}: our score is {score}, and the peer's is {wanted}.")
    ratio = theirs / ours
    if case.target is None or (case.if_slow and theirs <= SLOW):
        met, target = ours <= theirs + SLACK, "within 2 ms"
    else:
        met, target = ratio >= case.target, f"{case.target:g}x"
    peer = duration(theirs) + f" ({sides.peer})" * (sides.peer != "SDMetrics")
    cells = [
        case.name,
        peer,
        duration(ours),
        f"{ratio:,.{1 + (ratio < 2)}f}x",
        target + ", missed" * (not met),
    ]
    return ratio, met, f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    others = "job, databases, attacks, scale, sequences or discernment"
    choices = f"{', '.join(SUITES)} (the default), {others}"
    parser.add_argument("suites", nargs="*", help=choices)
    parser.add_argument("-k", default="", metavar="REGEX", help="run only the cases that match")
    discernment.add_options(parser)
    arguments = parser.parse_args()
    others = "attacks", "scale", "sequences", "discernment"
    if unknown := set(arguments.suites) - {*SUITES, *ON_REQUEST, *others}:
        parser.error(f"there is no suite {unknown.pop()}")
    compileall.compile_dir(synthcheck.__path__[0], quiet=1)  # As an installed copy is.
    warnings.simplefilter("ignore")
    wanted, missed = re.compile(arguments.k).search, 0
    for suite in arguments.suites or SUITES:
        if suite == "discernment":
            missed += discernment.run(arguments)
            continue
        print(f"\n### {suite}\n")
        if suite == "attacks":
            missed += attack_cases.run(wanted)
            continue
        if suite == "sequences":
            missed += sequences.run(wanted)
            continue
        if suite == "scale":
            scale.main(wanted)
            continue
        rows = []
        for case in (case for case in (SUITES | ON_REQUEST)[suite]() if wanted(case.name)):
            rows.append(measure(case))
            print(rows[-1][2], file=sys.stderr)
        print("| Work | Peer | synthcheck | Ratio | Target |\n|---|--:|--:|--:|---|")
        print(*(row for _, _, row in sorted(rows)), sep="\n")
        missed += sum(not met for _, met, _ in rows)
    sys.exit(f"\n{missed} missed their target." if missed else 0)


if __name__ == "__main__":
    main()
