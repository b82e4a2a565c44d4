"""Frees a wheel's binary from the conda prefix that built it.

`bundle.py TOOLCHAIN BINARY DATA_FOLDER LICENCE_FOLDER` copies in every library that the binary
needs but glibc, and the licence of every package whose code the wheel then holds.
"""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = "lib/tracevet"  # Under the environment's prefix, as the binary's bin/ is.
# Their code is in the binary itself, so no library file names them.
COMPILED_IN = {"cli11", "nlohmann_json", "tomlplusplus", "utfcpp"}


@dataclass
class Package:
    name: str
    version: str
    licence: str
    files: set[Path]
    unpacked: Path  # In conda's cache: most licence texts are never installed.

    def licence_files(self) -> list[Path]:
        installed = [path for path in self.files if path.parent.parent.name == "licenses"]
        cached = [path for path in (self.unpacked / "info/licenses").rglob("*") if path.is_file()]
        return installed + cached


def read_packages(toolchain: Path) -> list[Package]:
    packages = []
    for path in sorted((toolchain / "conda-meta").glob("*.json")):
        record = json.loads(path.read_text())
        files = {toolchain / name for name in record["files"]}
        unpacked = Path(record["link"]["source"])
        licence = record.get("license", "")
        packages.append(Package(record["name"], record["version"], licence, files, unpacked))
    return packages


def find_libraries(toolchain: Path, binary: Path) -> set[Path]:
    """glibc lies in the toolchain's sysroot, not its lib/, and so is left out."""
    found: set[Path] = set()
    unread = [binary]
    while unread:
        names = subprocess.check_output(
            [toolchain / "bin/patchelf", "--print-needed", unread.pop()], text=True
        )
        needed = {toolchain / "lib" / name for name in names.split()}
        new = {path for path in needed - found if path.exists()}
        found |= new
        unread += new
    return found


def set_search_path(toolchain: Path, file: Path, search_path: str) -> None:
    # An RPATH, since a RUNPATH would yield to LD_LIBRARY_PATH, which may hold an older libstdc++.
    patchelf = toolchain / "bin/patchelf"
    subprocess.check_call([patchelf, "--force-rpath", "--set-rpath", search_path, file])


def copy_libraries(toolchain: Path, libraries: set[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for library in libraries:
        # A wheel cannot hold links, so the copy has the name that it is loaded by.
        copy = folder / library.name
        subprocess.check_call([toolchain / "bin/strip", "--strip-unneeded", "-o", copy, library])
        set_search_path(toolchain, copy, "$ORIGIN")


def copy_licences(packages: list[Package], folder: Path) -> None:
    for package in packages:
        texts = package.licence_files()
        if not texts and package.licence == "BSL-1.0":
            continue  # It asks for no notice with compiled code, and conda-forge ships none.
        if not texts:
            sys.exit(
                f"the licence of {package.name} is no longer in {package.unpacked}; "
                "remove the toolchain, so that it is installed again"
            )
        (folder / package.name).mkdir(parents=True, exist_ok=True)
        for text in texts:
            shutil.copyfile(text, folder / package.name / text.name)
    lines = [f"{package.name} {package.version}: {package.licence}\n" for package in packages]
    heading = "This wheel holds code of these conda-forge packages, whose recipes name its source."
    (folder / "README").write_text(f"{heading}\n\n{''.join(lines)}")


def copy_gpl(packages: list[Package], folder: Path) -> None:
    """GCC's run-time libraries come with their exception to the GPL, and binutils with the GPL."""
    texts = [text for package in packages for text in package.licence_files()]
    shutil.copyfile(next(text for text in texts if text.name == "COPYING3"), folder / "GPL-3.0")


def bundle(toolchain: Path, binary: Path, data_folder: Path, licence_folder: Path) -> None:
    libraries = find_libraries(toolchain, binary)
    copy_libraries(toolchain, libraries, data_folder / LIBRARIES)
    set_search_path(toolchain, binary, f"$ORIGIN/../{LIBRARIES}")
    packages = read_packages(toolchain)
    used = [each for each in packages if each.name in COMPILED_IN or each.files & libraries]
    copy_licences(used, licence_folder)
    copy_gpl(packages, licence_folder)


if __name__ == "__main__":
    bundle(*map(Path, sys.argv[1:]))
