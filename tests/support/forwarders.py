"""Small libraries that take PyTorch's calls to Kineto and hand them on, and headers to match."""

import importlib.util
import re
import subprocess
from pathlib import Path

INSTALLED = Path(importlib.util.find_spec("torch").origin).parent / "include/kineto"

FORWARDER = """
#include <dlfcn.h>
#include <stdbool.h>
static void* stock(const char* name) {
  return dlsym(dlopen("libtorch_cpu.so", RTLD_NOW | RTLD_NOLOAD), name);
}
int initialised;
void libkineto_init(bool cpu_only, bool log) {
  initialised = 1;
  ((void (*)(bool, bool))stock("libkineto_init"))(cpu_only, log);
}
void* _ZN9libkineto3apiEv(void) { return ((void* (*)(void))stock("_ZN9libkineto3apiEv"))(); }
"""
NO_FLOWS = "void _ZN9libkineto17ChromeTraceLogger17handleGenericLinkERKNS_14ITraceActivityE() {}"


def library(path, source, *flags):
    path.parent.mkdir(exist_ok=True)
    command = ["c++", "-x", "c", "-shared", "-fPIC", *flags, "-", "-o", path]
    subprocess.run(command, input=source, text=True, check=True)
    return path


def matching_headers(folder):
    """Writes PyTorch's headers there as Kineto has them, with no guard."""
    guard = re.compile(r"\A#if !defined\(TORCH_STABLE_ONLY\).*?\n(.*)#else\n#error.*\Z", re.S)
    folder.mkdir(parents=True)
    for path in INSTALLED.glob("*.h"):
        (folder / path.name).write_text(guard.match(path.read_text())[1])
    return folder
