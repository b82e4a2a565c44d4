"""docs/walkthrough.md, on a library that does to flows what Kineto's own source does."""

import re
import subprocess

from doc_samples import blocks
from forwarders import FORWARDER, INSTALLED, matching_headers
from hosts import commit

PAGE = "walkthrough.md"
OUTPUT_JSON = """
#include <dlfcn.h>
#include "ITraceActivity.h"
#define LINK "_ZN9libkineto17ChromeTraceLogger17handleGenericLinkERKNS_14ITraceActivityE"
void link(void* logger, const libkineto::ITraceActivity& op) asm(LINK);
void link(void* logger, const libkineto::ITraceActivity& op) {
  void* stock = dlsym(dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD), LINK);
  if (op.flowId() > 0) reinterpret_cast<decltype(&link)>(stock)(logger, op);
}
"""
BUILD = f"""#!/bin/sh -e
mkdir -p build
c++ -x c -c -fPIC libkineto/src/init.c -o build/init.o
c++ -std=c++20 -shared -fPIC -Ilibkineto/include -I{INSTALLED.parent} \\
  libkineto/src/output_json.cpp build/init.o -o build/libkineto.so
"""


def test_the_commands_do_what_the_page_says(tracevet, tmp_path):
    checkout = tmp_path / "kineto"
    matching_headers(checkout / "libkineto/include")
    files = {
        "libkineto/src/init.c": FORWARDER,
        "libkineto/src/output_json.cpp": OUTPUT_JSON,
        "ci/build-kineto.sh": BUILD,
        # One scenario stands for the suite.
        "tracevet.toml": blocks(PAGE, "toml")[0] + 'scenarios = ["gemm"]',
    }
    commit(checkout, files)
    (checkout / "ci/build-kineto.sh").chmod(0o755)
    commit(checkout, {})

    printed = ""
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        done = subprocess.run(
            ["bash", "-c", line.replace("tracevet ", '"$0" ', 1), tracevet.path],
            cwd=checkout,
            env=tracevet.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == int(line.partition("# exit status")[2] or 0), (line, done.stderr)
        printed += done.stdout
    for shown in blocks(PAGE, "text"):
        assert re.search(".*".join(map(re.escape, shown.split("…"))), printed, re.S), printed
