# Compiler, libraries and programs: those that are there, else Debian's, else conda-forge's.

llvm=22
sysroot=sysroot_linux-${HOSTTYPE#x86_}=2.28
toolchain=$deps/toolchain
conda_advice="install micromamba, mamba or conda"
apt_is_updated=

declare -A in_debian in_conda probe
define() { in_debian[$1]=$2 in_conda[$1]=$3 probe[$1]=$4; }

# conda-forge's versions are pinned, since the wheel is built with them. Try new ones with
# ./dev package.
#      need         Debian               conda-forge         is it there?
define compiler     g++                  "gxx=16.2 binutils=2.46 $sysroot" "has_header source_location"
define cmake        cmake                cmake=4.4           has_cmake
define ninja        ninja-build          ninja=1.13          "has ninja"
define pkg-config   pkg-config           pkg-config=0.29     "has pkg-config"
define cli11        libcli11-dev         cli11=2.7           "has_header CLI/CLI.hpp"
define fmt          libfmt-dev           fmt=12.2            "has_header fmt/format.h"
define gtest        libgtest-dev         gtest=1.18          "has_header gtest/gtest.h"
define isal         libisal-dev          isa-l=2.32          "has_header isa-l/igzip_lib.h"
define json         nlohmann-json3-dev   nlohmann_json=3.12  "has_header nlohmann/json.hpp"
define libdw        libdw-dev            "elfutils=0.194 liblzma-devel=5.8 zlib=1.3" "has_header elfutils/libdwfl.h"
define libmd        libmd-dev            libmd=1.1           "has_header sha2.h"
define libzstd      libzstd-dev          zstd=1.5            "has_header zstd.h"
define protobuf     libprotobuf-dev      libprotobuf=7.35    "has_header google/protobuf/io/coded_stream.h"
define pugixml      libpugixml-dev       pugixml=1.15        "has_header pugixml.hpp"
define re2          libre2-dev           re2=2025.11         "has_header re2/re2.h"
define simdjson     libsimdjson-dev      simdjson=4.6        "has_header simdjson.h"
define toml         libtomlplusplus-dev  tomlplusplus=3.3    "has_header toml++/toml.h"
define utfcpp       libutfcpp-dev        utfcpp=4.09         "has_header utf8.h"
define venv         python3-venv         python=3.12         has_venv_module
define python-h     python3-dev          python=3.12         has_python_headers

define act          ""                   act                 "has act"
define actionlint   ""                   actionlint          "has actionlint"
define chromium     chromium             ""                  has_chromium
define clang        clang-$llvm          ""                  "has clang++-$llvm"
define clang-format clang-format-$llvm   clang-format=$llvm  "find_llvm clang-format"
define clang-tidy   clang-tidy-$llvm     clang-tools=$llvm   "find_llvm clang-tidy"
define git          git                  git                 "has git"
define libfuzzer    libclang-rt-$llvm-dev ""                 has_libfuzzer
define locales      locales              ""                  "test -e /usr/share/i18n/locales/de_DE"
define shellcheck   shellcheck           shellcheck          "has shellcheck"
define zstd         zstd                 zstd                "has zstd"

# These must suit one another, so they come all from the system or all from conda-forge.
product_needs=(compiler pkg-config cli11 fmt isal json libdw libmd libzstd protobuf pugixml re2
  simdjson toml utfcpp)
cpp_needs=("${product_needs[@]}" cmake ninja gtest)
python_needs=(venv python-h)

has_header() {
  # shellcheck disable=SC2086 # CXX may hold arguments.
  ${CXX:-c++} -std=c++20 -E -x c++ - <<<"#if !__has_include(<$1>)"$'\n#error\n#endif'
}

has_cmake() {
  [[ $(cmake --version) =~ ([0-9]+)\.([0-9]+) ]] &&
    ((BASH_REMATCH[1] * 100 + BASH_REMATCH[2] >= 325))
}

has_venv_module() { python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))'; }

# torch.compile builds extension modules.
has_python_headers() {
  [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]]
}

has_chromium() { has chromium || has chromium-browser || has google-chrome; }

has_libfuzzer() {
  compgen -G "$(clang++-$llvm -print-resource-dir)/lib/*/libclang_rt.fuzzer*"
}

# find_llvm TOOL prints the command for the one version whose verdicts this project follows.
find_llvm() {
  local name
  for name in "$1-$llvm" "$1"; do
    [[ $("$name" --version 2>&1) == *"version $llvm."* ]] && echo "$name" && return
  done
}

# find_missing NEED... fills `missing`, and succeeds if anything is.
find_missing() {
  local need
  missing=()
  for need in "$@"; do
    ${probe[$need]} &>/dev/null || missing+=("$need")
  done
  ((${#missing[@]}))
}

missing_in_debian() {
  local need names=()
  for need in "${missing[@]}"; do names+=("${in_debian[$need]}"); done
  echo "${names[*]}"
}

name_missing() {
  echo "packages are missing or too old; on Debian 12, run: sudo apt-get install $(missing_in_debian)"
}

# apt_install PACKAGE... never asks for a password.
apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  has apt-get || return
  if [[ $(id -u) != 0 ]]; then
    sudo -n true &>/dev/null || return
    apt=(sudo -n "${apt[@]}")
  fi
  say "installing from apt: $*"
  [[ $apt_is_updated ]] || "${apt[@]}" update || say "apt could not update all of its lists"
  apt_is_updated=yes
  "${apt[@]}" install -y --no-install-recommends "$@" </dev/null
}

# conda_install FOLDER PACKAGE...
conda_install() {
  local folder=$1 conda
  shift
  is_done "$folder/installed" "$folder $*" && return
  # Where a shell is set up for one of them, its command is a function and these name the program.
  for conda in micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}"; do
    has "$conda" || continue
    say "installing from conda-forge: $*"
    rm -rf "$folder"
    "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge \
      "$@" </dev/null || return
    mark_done "$folder/installed" "$folder $*"
    return
  done
  return 1
}

need_conda_toolchain() {
  local need packages="ccache patchelf=0.19"
  for need in "${cpp_needs[@]}" venv; do packages+=" ${in_conda[$need]}"; done
  # shellcheck disable=SC2086
  conda_install "$toolchain" $packages
}

die_without_toolchain() { die "$(name_missing); or $conda_advice, which need no root"; }

need_toolchain() {
  local needs=("${cpp_needs[@]}")
  [[ $python ]] || is_borrowed || needs+=("${python_needs[@]}")
  find_missing "${needs[@]}" || return 0
  # shellcheck disable=SC2046
  if [[ ! -f $toolchain/installed ]] && apt_install $(missing_in_debian) ccache; then
    find_missing "${needs[@]}" || return 0
  fi
  need_conda_toolchain || die_without_toolchain
  PATH=$toolchain/bin:$PATH
  unset CXX
  export CMAKE_PREFIX_PATH=$toolchain
}

# get_programs NEED... leaves in `missing` those that could not be had.
get_programs() {
  local need
  find_missing "$@" || return 0
  for need in "${missing[@]}"; do
    [[ ${in_debian[$need]} ]] && apt_install "${in_debian[$need]}" && continue
    [[ ${in_conda[$need]} ]] && conda_install "$deps/$need" "${in_conda[$need]}" &&
      ln -sf "$deps/$need/bin/$need" "$deps/bin/$need"
  done
  ! find_missing "$@"
}

need_programs() { get_programs "$@" || die "$(name_missing)"; }

# For programs that only a few tests use. CI must run those too.
want_programs() {
  get_programs "$@" && return
  [[ -z ${CI-} ]] || die "$(name_missing)"
  say "some tests cannot run: $(name_missing)"
}

# Debian has none. Nothing here may start it: the tests do, in a network namespace of its own.
want_act() {
  get_programs act || say "the tests that run workflows cannot run without act; $conda_advice"
}
