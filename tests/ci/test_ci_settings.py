import re
import shutil
from pathlib import Path

import pytest

USES = 'uses = "a/b/.github/workflows/c.yml@main"'
V3 = 'uses = "a/b/.github/workflows/linux_job_v3.yml@main"'
OTHER = "\n[ci.jobs.b]\ncommand = 'true'\n"

# Text after a job's command, with ‸ where the caret belongs, and words of the message.
MISTAKES = [
    ("‸runer = 'x'", "did you mean 'runner'"),
    ("backend = ‸'rcom'", "did you mean 'rocm'"),
    ("backend = ‸'${{ matrix.b }}'\nmatrix.b = ['cpu', 'cdua']", "did you mean 'cuda'"),
    ("timeout_minutes = ‸0", "from 1 to"),
    ("timeout_minutes = ‸'60'", "must be an integer"),
    ("runner = ‸[]", "label"),
    ("checkout = ‸'haed'", "did you mean 'head'"),
    ("submodules = ‸'recursiv'", "did you mean 'recursive'"),
    ("disabled = ‸true", "give the reason"),
    ("on.‸tag = ['v*']", "did you mean 'tags'"),
    ("on.schedule = ['0 3 * * *', ‸'0 24 * * *']", "minute, hour"),
    ("paths = ['a', ‸'?a']", "character before it"),
    ("paths = ['a', ‸'*+']", "character before it"),
    ("paths = [‸'[a-Z]']", "letters, digits"),
    ("paths = [‸'[a']", "letters, digits"),
    ("paths = [‸'']", "empty"),
    ("paths = [‸'a\\']", "escapes nothing"),
    ("paths = ‸['!a']", "exclusions alone"),
    ("path_sets = [‸'cod']\n[ci.path_sets]\ncode = ['a']", "did you mean 'code'"),
    ("paths = [‸'code']\n[ci.path_sets]\ncode = ['a']", "put it in 'path_sets'"),
    ("matrix.rocm = [‸7.2]", "in quotes"),
    ("matrix.rocm = ‸[]", "cannot be empty"),
    ('matrix.rocm = [‸"it\'s"]', "cannot hold quotes"),
    ("matrix.‸include = ['a']", "list the rows"),
    ("matrix = [{ a = 1, b = 2 }, ‸{ a = 3 }]", "lacks 'b'"),
    ("matrix = [{ a = 1 }, ‸{ a = 1 }]", "twice"),
    (f"matrix.a = [1, 2]\nmatrix.b = ‸{list(range(129))}", "at most 256"),
    ("shards = 129\nmatrix = ‸{ a = [1, 2] }", "at most 256"),
    ("matrix.rocm = ['1']\ncontainer = ‸'${{ matrix.rcm }}'", "did you mean 'rocm'"),
    ("container = ‸'${{ matrix.rocm }}'", "no matrix"),
    ("setup = ‸'echo ${{ github.head_ref }}'", "not allowed"),
    ("setup = ‸'echo ${{ vars.A || github.head_ref }}'", "not allowed"),
    ("setup = ‸'echo ${{ vars.A'", "lacks its"),
    ('setup = ‸"\\u001b"', "control characters"),
    ("env.A = ‸'${{ secrets.A }}'", "name a secret in 'secrets'"),
    ("env.‸'A B' = 'x'", "letters, digits"),
    ("secrets = ['A', ‸'B C']", "letters, digits"),
    ("secrets = ['A', ‸'a']", "twice"),
    ("secrets = ['a']\nenv.‸A = '1'", "the secret of this name"),
    ("env = { HTTP_PROXY = 'a', ‸http_proxy = 'a' }", "export one in 'setup'"),
    ("env.‸TRACEVET_OUT = 'a'", "tracevet sets"),
    ("matrix = { ‸a = [1], A = [2] }", "only in case"),
    ("matrix.‸Shard = [1]", "tracevet sets"),
    (f"{USES}\nwith = {{ X = 1, ‸x = 2 }}", "takes this for X"),
    (f"{USES}\nwith.‸Script = 1", "'command'"),
    (f"{USES}\ninput_names.ref = ‸'runner'", "'runner' goes by this name"),
    ("on.branches = ['main', ‸'refs/heads/next']", "no branch or tag"),
    ("on.tags = [‸'ciflow/rocm/']", "no branch or tag"),
    ("on.pull_request = ‸'main next'", "no branch or tag"),
    ("install = ‸'dist/tracevet-*.whl'", "no wildcard"),
    ("permissions.‸id_token = 'write'", "did you mean 'id-token'"),
    ("permissions.contents = ‸'wirte'", "did you mean 'write'"),
    ("‸expect_arch = 'gfx950'", "nothing would check"),
    ("backend = 'rocm'\nexpect_warp_size = ‸'wide'", "whole number"),
    ("concurrency = ‸{ cancel_superseded = true }", "'group'"),
    ("artifacts = ['a', ‸'../b']", "in the checkout"),
    ("install = ‸'tracevet'", "on no registry"),
    ("uses = ‸'a/b@main'", "OWNER/REPO"),
    ("‸with.a = 1", "name one in 'uses'"),
    (f"{USES}\nwith.‸timeout = 1", "'timeout_minutes'"),
    (f"{USES}\nrunner = ‸['a', 'b']", "one label"),
    (f"{USES}\ninput_names.script = ‸''", "inputs"),
    (f"{V3}\nwith.‸no-sudo = true", "no such input"),
    (f"{V3}\npermissions.id-token = ‸'none'", "GitHub rejects"),
    (f"{USES}\nwith.run-with-docker = false\nsecrets = ‸'A'", "no secret"),
    (f"{USES}\nfetch_depth = 0\nwith.‸fetch-depth = 1", "'fetch_depth'"),
    ("fetch_depth = ‸-1", "0 for all"),
    ("needs = [‸'biuld']\n[ci.jobs.build]\ncommand = 'true'", "did you mean 'build'"),
    ("needs = [‸'a']", "cycle"),
    (f"needs = [‸'b']{OTHER}needs = ['a']", "cycle"),
    (f"needs = [‸'b']{OTHER}scarce = true", "scarce"),
    (f"needs = [‸'b']{OTHER}artifacts = ['x']\nmatrix.v = [1, 2]", "2 rows"),
    ("[ci.jobs.‸Plan]", "already has"),
    ("[ci.jobs.‸A]", "already has"),
    ("[ci.jobs.‸'a b']", "letters, digits"),
    ("‸[ci.jobs.b]", "needs a 'command'"),
    ("[ci.defaults]\n‸contianer = 'x'", "did you mean 'container'"),
    ("[ci]\n‸full_run_evry = 4", "did you mean 'full_run_every'"),
]


@pytest.mark.parametrize(("text", "words"), MISTAKES, ids=lambda text: text[:24])
def test_a_mistake_is_shown_where_it_is(tracevet, configure, text, words):
    text = "[ci.jobs.a]\ncommand = 'true'\n" + text
    before = text[: text.index("‸")].split("\n")
    row, column = len(before), len(before[-1]) + 1
    text = text.replace("‸", "")
    configure(text)
    done = tracevet("plan", "--event", "schedule")
    message, line, caret = done.err.splitlines()
    assert done.status == 2
    assert f"tracevet.toml:{row}:{column}: " in message
    assert words in message
    assert (line, caret) == ("  " + text.split("\n")[row - 1], " " * (column + 1) + "^")


def test_a_job_may_use_a_back_end_of_the_users(configure, plan):
    configure("[backends.npu]\nsummary = 'Ours'\n[ci.jobs.a]\nbackend = 'npu'")
    assert plan(changed=[]).run == ["a"]


def test_the_starter_works_as_it_is_and_with_all_turned_on(tracevet, tmp_path, plan, actionlint):
    assert tracevet("init").status == 0
    assert plan(changed=["a.c"]).run == ["cpu"]
    assert plan(changed=["a.md"]).run == []
    actionlint(tracevet("workflow").out)

    path = tmp_path / "tracevet.toml"
    path.write_text(re.sub(r"^#(?=\S)", "", path.read_text(), flags=re.MULTILINE))
    shutil.copytree(Path(__file__).parents[2] / "examples/scenarios", tmp_path / "tests/scenarios")
    assert plan("--tag", "ciflow/rocm/1").run == ["rocm"]
    actionlint(tracevet("workflow").out, own_labels=True)
    assert "npu" in tracevet("list", "backends").out
    # It reads every section before it looks for the Python.
    assert tracevet("run", "--python", "absent-python").refused("absent-python")


def test_init_overwrites_nothing(tracevet, tmp_path):
    (tmp_path / "tracevet.toml").write_text("not even = TOML")
    (tmp_path / "link.toml").symlink_to("nowhere")
    assert tracevet("init").refused("exists")
    assert tracevet("init", "--config", "link.toml").refused("exists")
    assert tracevet("init", "--config", "ci/new.toml").status == 0
    assert (tmp_path / "tracevet.toml").read_text() == "not even = TOML"
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        "ci",
        "link.toml",
        "new.toml",
        "tracevet.toml",
    ]
