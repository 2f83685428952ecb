#!/usr/bin/env python3
"""A DTLTO distributor that runs each job in a folder with only its declared inputs, and logs them in jobs.log."""
import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

plan = json.loads(Path(sys.argv[-1]).read_text())
for job in plan["jobs"]:
    with tempfile.TemporaryDirectory() as folder:
        inputs = plan["common"]["inputs"] + job["inputs"]
        for name in inputs + job["outputs"]:
            assert not Path(name).is_absolute(), name
            (Path(folder) / name).parent.mkdir(parents=True, exist_ok=True)
        for name in inputs:
            shutil.copy(name, Path(folder) / name)
        subprocess.run(plan["common"]["args"] + job["args"], cwd=folder, check=True)
        for name in job["outputs"]:
            shutil.copy(Path(folder) / name, name)
    profiles = [hashlib.sha1(Path(name).read_bytes()).hexdigest() for name in inputs if name.endswith(".prof")]
    with open("jobs.log", "a") as log:
        print(Path(job["args"][0]).name, *profiles, *sys.argv[1:-1], file=log)
