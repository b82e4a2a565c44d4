"""What today's PyTorch records in ordinary use has no error."""

import subprocess
import sys
from pathlib import Path


def test_training_raises_no_false_alarm(tracevet, tmp_path):
    script = Path(__file__).with_name("train.py")
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)
    done = tracevet("check", ".", "--format", "json")
    reports = done.json["traces"]
    findings = [finding for report in reports for finding in report["findings"]]
    assert [finding for finding in findings if finding["severity"] == "error"] == []
    assert (done.status, len(reports)) == (0, 10)
    for report in reports:
        if "scheduled" in report["path"]:
            for rule in ("slice-nesting", "python-stack", "step-sequence", "memory-balance"):
                assert report["rules"][rule]["checked"] > 0, (report["path"], rule)
