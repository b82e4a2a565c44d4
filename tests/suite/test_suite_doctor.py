"""What the doctor sees, and the guard against the wrong machine."""

import pytest

from doc_samples import blocks


def doctor(project, *arguments):
    return project("doctor", *arguments)


def test_it_shows_what_was_probed(project):
    project.fit("rocm", devices=8)

    text = doctor(project).out
    facts = doctor(project, "--backend", "rocm", "--format", "json").json["facts"]

    for word in (
        "3.1.4+stand.in",
        "Kineto",
        "c0ffee",
        "Triton   9.9",
        "8 devices",
        "architecture gfx950",
    ):
        assert word in text
    assert "warp size 64, runtime 7.1.2, collectives over nccl" in text
    assert "built without cuda" in text
    assert [(each["name"], each["warp_size"]) for each in facts["backends"]] == [("rocm", 64)]


@pytest.mark.parametrize(
    ("backend", "variable", "complaint"),
    [
        ("rocm", "", "PYTORCH_TEST_WITH_ROCM is ''"),
        ("rocm", "0", "PYTORCH_TEST_WITH_ROCM is '0'"),
        ("rocm", "1", None),
        ("cuda", "1", "this is no rocm build"),
        ("cuda", "", None),
    ],
)
def test_the_rocm_variable_must_fit_the_build(project, backend, variable, complaint):
    project.fit(backend)
    project.environment["PYTORCH_TEST_WITH_ROCM"] = variable

    done = doctor(project)

    assert done.status == 0
    assert complaint in done.out if complaint else "PYTORCH_TEST_WITH_ROCM" not in done.out


def test_a_cuda_build_with_no_device_is_pointed_out(project):
    project.fit("cuda", devices=0)

    assert "warning: cuda cannot be tested: PyTorch 3.1.4+stand.in sees no" in doctor(project).out
    assert doctor(project, "--backend", "cuda").refused("sees no cuda device", "driver")
    assert project.run(backend="cuda").refused("sees no cuda device")
    assert "cuda was not tested" in project("run", "my-pass").out


def test_a_driver_that_crashes_hides_no_other_back_end(project):
    project.fit("cuda")
    project.machine["driver_crashes"] = True

    found = doctor(project, "--format", "json").json["facts"]["backends"]

    assert [each["name"] for each in found if each["available"]] == ["cpu"]
    assert "signal 6" in next(each["reason"] for each in found if each["name"] == "cuda")


@pytest.mark.parametrize(
    ("module", "words"),
    [
        (None, ["needs the module torch_acme", "PYTHONPATH"]),
        ("pass", ["left no torch.acme", "_register_device_module"]),
        ("torch.acme = torch.Devices(1)", ["no ProfilerActivity.PrivateUse1", "`activity`"]),
        ("raise ImportError('no libacme')", ["no libacme", "torch_acme.py:2"]),
        ("print('bad firmware'); os.abort()", ["signal 6", "(bad firmware)"]),
    ],
    ids=range(5),
)
def test_a_vendors_first_mistakes_are_explained(project, module, words):
    project.configure(blocks("extending.md", "toml")[0])
    if module:
        (project.folder / "torch_acme.py").write_text(f"import os, torch\n{module}")

    done = doctor(project, "--backend", "acme")

    assert done.refused(*words), done.err


def test_missing_tools_and_stale_entries_are_warnings(project):
    project.fit("cuda")
    project.machine |= {"collectives": [], "triton": False}
    project.configure('[[known]]\ntest = "gem"\naction = "skip"\nreason = "why"')

    done = doctor(project, "--backend", "cuda")

    assert done.status == 0
    assert "built without nccl" in done.out
    assert "Triton is not installed" in done.out
    assert "did you mean 'gemm'" in done.out


def test_a_profiles_variables_yield_to_the_users(project):
    project.scenario("my-tell", "raise UnsupportedError(os.environ['GLOO_SOCKET_IFNAME'])")
    project.binary.environment.pop("GLOO_SOCKET_IFNAME", None)
    assert project.run("my-tell").results["my-tell"]["reason"] == "lo"

    project.environment["GLOO_SOCKET_IFNAME"] = "mine"
    for options in ([], ["--no-fork"]):
        assert project.run("my-tell", *options).results["my-tell"]["reason"] == "mine"


def test_a_plain_run_takes_the_gpu_or_else_the_software_accelerator(project):
    def backends():
        results = project("run", "my-pass", "--format", "json").json["results"]
        return [(each["backend"], each["status"]) for each in results]

    # The software accelerator cannot be built for the stand-in.
    assert backends() == [("cpu", "pass"), ("soft", "unsupported")]
    assert project.run(backend="soft").refused("soft back end is unsupported here")
    project.fit("cuda")
    assert backends() == [("cpu", "pass"), ("cuda", "pass")]


@pytest.mark.parametrize(
    ("flags", "config", "variables", "is_right"),
    [
        (["--expect-arch", "gfx950", "--expect-warp-size", "64"], "", {}, True),
        (["--expect-arch", "gfx9*"], "", {}, True),
        (["--expect-arch", "gfx95"], "", {}, False),
        (["--expect-warp-size", "32"], "", {}, False),
        ([], 'expect_arch = "gfx942"', {}, False),
        ([], "expect_warp_size = 32", {}, False),
        ([], "", {"EXPECTED_ROCM_ARCH": "gfx942"}, False),
        ([], "", {"EXPECTED_WARP_SIZE": "32"}, False),
        ([], 'expect_arch = "gfx942"', {"EXPECTED_ROCM_ARCH": "gfx950:sramecc+"}, True),
        (["--expect-warp-size", "64"], "", {"EXPECTED_WARP_SIZE": "32"}, True),
    ],
)
def test_the_wrong_machine_stops_both_commands(project, flags, config, variables, is_right):
    project.fit("rocm")
    project.configure(run=config)
    project.environment |= variables

    examined = doctor(project, "--backend", "rocm", *flags)
    ran = project.run("my-pass", *flags, backend="rocm")

    assert (project.folder / "tracevet-out").exists() == is_right
    for done in (examined, ran):
        assert done.status == 0 if is_right else done.refused("wrong machine", "rocm device has")


def test_a_machine_with_no_gpu_is_the_wrong_one(project):
    project.environment["EXPECTED_ROCM_ARCH"] = "gfx950"
    assert project("run").refused("wrong machine", "no accelerator")

    project.fit("rocm")
    assert project.run("my-pass", backend="cpu").status == 0

    project.environment["EXPECTED_WARP_SIZE"] = "wide"
    assert doctor(project).refused("EXPECTED_WARP_SIZE", "'wide'")
