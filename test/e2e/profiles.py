"""Takes exact profiles and compares them, with the benchmark's tools. See matching.bash."""
import json
import os
import re
import shutil
import sys
from pathlib import Path

from benchmark import edits, execution, flows
from benchmark.lab import Lab
from benchmark.sections import edits as edits_section

lab = Lab(Path("lab").resolve(), Path(os.environ["PROFMEND_PREFIX"]),
          llvm_config=os.environ["LLVM_BINDIR"] + "/llvm-config")


def take(binary, profile):
    shutil.copy(execution.exact_profile(lab, Path(binary).resolve(), []), profile)


def locations(record):
    """Without the five-digit offset of code that has no line, which is whatever the compiler merged."""
    return {place: (int(count), sorted(targets.split()))
            for place, count, targets in re.findall(r"^ (\d{1,4}(?:\.\d+)?): (\d+)(.*)", record, re.MULTILINE)}


def compare(mended, fresh, *words):
    """No count may be wrong, and those that are unknown must be few."""
    ours, truth = (flows.records(lab, Path(path).resolve()) for path in (mended, fresh))
    readable = dict(zip(truth, lab.run("llvm-cxxfilt", *truth).output.splitlines()))
    problems = []
    for word in words:
        names = [name for name in truth if word in readable[name]]
        problems += [] if names else [f"the new profile has no function called {word}"]
        for name in names:
            got, expected = locations(ours.get(name, "")), locations(truth[name])
            wrong = [place for place in got.keys() & expected.keys() if got[place] != expected[place]]
            known = sum(count for place, (count, _) in expected.items() if place in got)
            if wrong or 3 * known < 2 * sum(count for count, _ in expected.values()):
                problems.append(f"{readable[name]}, wrong at {wrong}:\n{ours.get(name)}\nexpected:\n{truth[name]}")
    sys.exit("\n".join(problems) or None)


def generate(seed, source):
    Path(source).write_text(edits.versions(int(seed))[0])


def unmoved(report):
    rows = [row for function in json.loads(Path(report).read_text())["functions"] for row in function["alignment"]]
    same = sum(row.get("count", 0) for row in rows if "old" in row and "new" in row
               and row["old"]["location"] == row["new"]["location"] and "function" not in row["new"])
    share = same / sum(row.get("count", 0) for row in rows)
    assert share >= 0.99, f"only {share:.2%} of the samples stayed where they were"


def check_edits(*seeds):
    found = [match for seed in seeds for match in edits_section.matches(lab, int(seed), has_shapes=True)]
    accepted, right = edits_section.accepted_share(found), edits_section.right_share(found)
    assert accepted >= edits_section.LEAST_ACCEPTED and right >= edits_section.LEAST_RIGHT, (accepted, right)
    # Without the old code, the matches that claim to be sure must be as good.
    found = [match for seed in seeds for match in edits_section.matches(lab, int(seed), has_shapes=False)]
    accepted, right = edits_section.accepted_share(found), edits_section.right_share(found, *edits_section.BANDS[0])
    assert accepted >= edits_section.LEAST_ACCEPTED and right >= edits_section.LEAST_RIGHT, (accepted, right)


commands = {"take": take, "compare": compare, "generate": generate, "unmoved": unmoved, "edits": check_edits}
commands[sys.argv[1]](*sys.argv[2:])
