"""The attacks on adult, beside anonymeter's, which runs this file in an environment of its own."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ADULT = Path(os.environ.get("SYNTHCHECK_SHARED", ROOT.parent / "shared")) / "data" / "adult"
PEER = Path(os.environ.get("ANONYMETER_PYTHON", ROOT / ".venv-anonymeter" / "bin" / "python"))
CANDIDATES = ("flip10", "synthpop", "mostly")
SECRET, LINKED = "occupation", 7
PREDICATES, TARGETS = 500, 2000
TARGET = 30


def _tables(candidate):
    import pandas as pd

    names = "real", f"synthetic_{candidate}", "holdout"
    return [pd.read_csv(ADULT / f"{name}.csv.gz") for name in names]


def _anonymeter(candidate):
    """Give the peer's seconds and risks. Of its two ways to single out, the worse counts."""
    from anonymeter.evaluators import InferenceEvaluator, LinkabilityEvaluator, SinglingOutEvaluator

    tables = _tables(candidate)
    names = list(tables[0])
    parts, rest = (names[:LINKED], names[LINKED:]), [name for name in names if name != SECRET]
    started = time.perf_counter()
    singling = [
        SinglingOutEvaluator(*tables[:2], control=tables[2], n_attacks=PREDICATES).evaluate(mode)
        for mode in ("univariate", "multivariate")
    ]
    common = {"ori": tables[0], "syn": tables[1], "control": tables[2], "n_attacks": TARGETS}
    linking = LinkabilityEvaluator(aux_cols=parts, n_neighbors=10, **common).evaluate()
    inferring = InferenceEvaluator(aux_cols=rest, secret=SECRET, **common).evaluate()
    risks = {
        "SinglingOut": max(each.risk().value for each in singling),
        "Linkability": linking.risk().value,
        "AttributeInference": inferring.risk().value,
    }
    return time.perf_counter() - started, risks


def _synthcheck(tables):
    """Give our risks, without the other privacy checks that `evaluate` would run too."""
    from synthcheck.checks.base import Scope
    from synthcheck.checks.privacy.attacks.inference import AttributeInference
    from synthcheck.checks.privacy.attacks.linkability import Linkability
    from synthcheck.checks.privacy.attacks.singling_out import SinglingOut
    from synthcheck.checks.score import Context
    from synthcheck.dataset.binding import bind
    from synthcheck.engine import run
    from synthcheck.metadata import parse_metadata
    from synthcheck.sources.opening import open_database
    from synthcheck.summaries.base import gather

    async def risk(kind, scope):
        (check,) = await kind.plan(scope)
        check.record(await check.measure())
        return kind.metric, (await check.judge(Context())).details["risk"]

    async def work():
        real, synthetic, holdout = map(
            open_database, tables, ("real", "synthetic", "holdout"), strict=True
        )
        metadata = parse_metadata(ADULT / "metadata.json")
        database = await bind(real, synthetic, metadata, None, False, holdout)
        (table,) = database.tables.values()
        known = tuple(table.columns[name] for name in tables[0].columns[:LINKED])
        scope = partial(Scope, database, ("privacy",), True)
        attacks = (
            risk(SinglingOut, scope()),
            risk(Linkability, scope(known=known)),
            risk(AttributeInference, scope(sensitive=(table.columns[SECRET],))),
        )
        return dict(await gather(attacks))

    return run(work())


def run(wanted):
    """Print both sides' times and risks, and count the candidates that miss the target."""
    from benchmarks.timing import best_time

    if not (ADULT.is_dir() and PEER.exists()):
        sys.exit("This suite needs the adult data and anonymeter: run `make bench ARGS=attacks`.")
    print("| Candidate | Figure | anonymeter | synthcheck |\n|---|---|--:|--:|")
    missed = 0
    for candidate in filter(wanted, CANDIDATES):
        command = [PEER, "-m", "benchmarks.attack_cases", candidate]
        output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        theirs, their_risks = json.loads(output.splitlines()[-1])
        for metric, risk in their_risks.items():
            print(f"{candidate}, anonymeter, {metric}: {risk:.2f}, {theirs:.1f} s", file=sys.stderr)
        ours, risks = best_time(partial(_synthcheck, _tables(candidate)))
        for metric, risk in risks.items():
            print(f"| {candidate} | {metric} | {their_risks[metric]:.2f} | {risk:.2f} |")
        slow = theirs / ours < TARGET
        ratio = f"{theirs / ours:,.0f}x, target {TARGET}x" + ", missed" * slow
        print(f"| {candidate} | Time | {theirs:.1f} s | {ours:.2f} s ({ratio}) |", flush=True)
        missed += slow
    return missed


if __name__ == "__main__":
    print(json.dumps(_anonymeter(sys.argv[1])))
