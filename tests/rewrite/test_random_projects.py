"""On generated projects, no default fix changes a result, and a second run changes nothing."""

import os
from pathlib import Path

import pytest
from support import projects
from support.program import run, write_files
from support.random_projects import Project

COUNT = int(os.environ.get("IRTOOL_RANDOM_PROJECTS", "150"))
BATCH = 50


@pytest.mark.parametrize("first", range(0, COUNT, BATCH))
def test_default_fixes_keep_the_result(first):
    changed = 0
    for seed in range(first, first + BATCH):
        top = Path(f"project{seed}")
        write_files({top / path: text for path, text in Project(seed).files.items()})
        before = projects.result_of(top)
        if not run("rewrite", "-w", top, "--format=json").json["changed"]:
            continue
        changed += 1
        assert projects.result_of(top) == before, f"seed {seed}"
        assert run("rewrite", top, "--format=json").json["changed"] == [], f"seed {seed}"
    assert changed > BATCH / 5
