"""Python code from files whose names hold quotes, backslashes or line breaks is traced."""

from tracevet.scenarios._negations import expect_negations, warmed_up_vector
from tracevet.worker.scenario import Rig, scenario

# Generators of code pass off its source as its file's name.
FILE_NAMES = {"windows": 'C:\\a "b"\\c.py', "source": 'def f():\n\treturn "c.py'}


@scenario()
def run(rig: Rig) -> None:
    vector = warmed_up_vector(rig.device)

    for name, file_name in FILE_NAMES.items():
        code = compile("vector.neg_()", file_name, "exec")
        with rig.recorder.record(name, with_stack=True) as trace:
            exec(code, {"vector": vector})

        expect_negations(trace, 1, within="python name='*c.py(*): <module>' count=1")
