#!/usr/bin/env bash
# For `pip install` from source: `pip-toolchain.sh FOLDER` succeeds if the machine has a compiler
# and the libraries, or else if it could put conda-forge's into FOLDER/toolchain. It never calls apt.
set -euo pipefail

deps=$1
# shellcheck source=scripts/steps.sh
source "$(dirname "$0")/steps.sh"
# shellcheck source=scripts/system.sh
source "$(dirname "$0")/system.sh"

find_missing "${product_needs[@]}" || exit 0
need_conda_toolchain || die_without_toolchain
