"""Lets the venv that runs this see the packages of another Python: `borrow.py PYTHON`.

A venv's --system-site-packages would not do, since that Python is often a venv itself.
"""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

LIST_FOLDERS = """
import json, site
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
print(json.dumps(user + site.getsitepackages()))
"""


def borrow(borrower_packages: Path, lender: str) -> None:
    answer = subprocess.run([lender, "-c", LIST_FOLDERS], check=True, stdout=subprocess.PIPE)
    folders = json.loads(answer.stdout.splitlines()[-1])
    # addsitedir follows their .pth files, which is how a PyTorch built in place is found.
    lines = [f"import site; site.addsitedir({folder!a})\n" for folder in folders]
    # These files are read in the order of their names, and the borrower's own must win.
    (borrower_packages / "zz-borrowed.pth").write_text("".join(lines))


if __name__ == "__main__":
    borrow(Path(sysconfig.get_path("purelib")), sys.argv[1])
