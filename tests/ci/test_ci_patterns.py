import json
import random
import re

import pytest

# Patterns, names that they let through, and names that they do not.
CASES = [
    (["*"], ["README.md", ".gitignore"], ["src/a.c"]),
    (["**"], ["a", "a/b/.c"], []),
    (["*.cuh?"], ["a.cu", "a.cuh"], ["a.cuhh", "a.cux", "src/a.cu"]),
    (["ab+c"], ["abc", "abbbc"], ["ac", "ab+c"]),
    (["**.cu"], ["a.cu", "x/y/a.cu"], ["a.cuh", "acu"]),
    (["src/*"], ["src/a"], ["src", "src/x/a", "x/src/a", "src2/a"]),
    (["src/**"], ["src/a", "src/x/a"], ["src", "src2/a", "SRC/a"]),
    (["src/**/*.h"], ["src/a.h", "src/x/y/a.h"], ["srca.h", "src/a.hpp"]),
    (["**/Makefile"], ["Makefile", "a/b/Makefile"], ["GNUMakefile"]),
    (["**/*gpu/**"], ["gpu/a", "x/amdgpu/y/a"], ["gpus/a", "x/gpu"]),
    (["gfx[0-9a-f]+.s", "[CD]x?"], ["gfx90a.s", "C", "Dx"], ["gfx.s", "gfx9G.s", "Ex"]),
    (["a.(b|c){1}^$", "a!b"], ["a.(b|c){1}^$", "a!b"], ["a.b", "ax(b|c){1}^$"]),
    ([r"c\+\+/\*", r"\!a", r"\[x]"], ["c++/*", "!a", "[x]"], ["c++/a", "cc/*", "x"]),
    (["café?.txt"], ["caf.txt", "café.txt"], ["cafe.txt"]),
    (["src/**", "!**.md"], ["src/a.c"], ["src/a.md", "a.md"]),
    (["src/**", "!**.md", "src/API.md"], ["src/API.md"], ["src/a.md"]),
    (["!**.md", "src/**"], ["src/a.md"], ["a.md"]),
]


def jobs_for(filters):
    return "".join(
        f"[ci.jobs.j{index}]\ncommand = 'true'\npaths = {json.dumps(patterns)}\n"
        for index, patterns in enumerate(filters)
    )


@pytest.mark.parametrize(("patterns", "inside", "outside"), CASES, ids=lambda case: str(case)[:30])
def test_patterns_mean_what_they_do_on_github(configure, plan, patterns, inside, outside):
    configure(jobs_for([patterns]))
    assert [name for name in inside if not plan(changed=[name]).selected] == []
    assert plan(changed=outside).selected == []


def test_random_patterns_agree_with_a_plain_translation(configure, plan):
    meanings = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "[a-b]+": "[ab]+", "b?": "b?"}
    meanings |= {text: re.escape(text) for text in ("a", "ab", "ba", "/", ".")}
    token = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    chance = random.Random(1)
    patterns = ["".join(chance.choices([*meanings], k=chance.randint(1, 5))) for _ in range(150)]
    names = ["a" + "".join(chance.choices("aabb/.", k=chance.randint(0, 6))) for _ in range(200)]
    configure(jobs_for([pattern] for pattern in patterns))

    found = [job["file"] for job in plan(changed=names).jobs.values()]
    expressions = [re.sub(token + "|b", lambda m: meanings.get(m[0], "b"), p) for p in patterns]
    expected = [next((n for n in names if re.fullmatch(e, n)), "") for e in expressions]
    assert found == expected
    assert 20 < sum(map(bool, found)) < 130


def test_an_exclusion_stays_within_its_set(configure, plan):
    configure("""
        [ci.path_sets]
        manual = ["docs/**"]
        code = ["**", "!**.md"]
        [ci.jobs.a]
        command = "true"
        path_sets = ["manual", "code"]""")
    job = plan(changed=["README.md", "docs/a.md"]).jobs["a"]
    assert (job["file"], job["pattern"]) == ("docs/a.md", "docs/**")
    assert job["reason"] == "'docs/a.md' matches 'docs/**' of manual"


@pytest.mark.parametrize(
    ("listed", "name"),
    [
        (b"x\r\nsrc/a b.c\r\n", "src/a b.c"),
        (b"\xef\xbb\xbf./src/a.c", "src/a.c"),
        (b"x\0src/a\nb.c\0", "src/a\nb.c"),
        (rb'"src/caf\303\251\t\"1\\.c"', 'src/café\t"1\\.c'),
        (b"src/\xff.c", "src/\ufffd.c"),
    ],
)
def test_lists_as_git_and_editors_write_them(configure, plan, listed, name):
    configure(jobs_for([["src/*.c"]]))
    assert plan(changed=listed).jobs["j0"]["file"] == name


def test_many_wildcards_take_linear_time(configure, plan):
    configure(jobs_for([["**a" * 40 + "b"]]))
    assert plan(changed=["ab" + "a" * 100_000], timeout=60).selected == []
