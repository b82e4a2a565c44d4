# ./dev lint: each linter gets the files of its kind, and runs whatever the others found.

# lint NAME PATTERN COMMAND... runs the command on those of `files` that match, if any do.
lint() {
  local name=$1 pattern=$2 file chosen=()
  shift 2
  for file in "${files[@]}"; do
    [[ -f $file && $file =~ $pattern ]] && chosen+=("$file")
  done
  ((${#chosen[@]})) || return 0
  say "running $name"
  "$@" "${chosen[@]}" || failed+=("$name")
}

# The parts of ./dev share variables, so they are read together, from the top.
check_scripts() { shellcheck --external-sources --check-sourced dev .ci/run scripts/pip-*.sh; }

# A change in one module can break the types of another, so pyproject.toml names the files.
check_types() { python -m mypy; }

command_lint() {
  local files=() failed=() named=() file
  for file in "$@"; do
    file=$(cd "$caller_folder" && realpath -e --relative-to "$root" -- "$file") || exit 2
    named+=("$file")
  done
  need_programs git clang-format clang-tidy shellcheck
  need_venv
  need_torch
  need_package lint
  need_actionlint
  want_vendor_headers
  build lint build.ninja # Brings the compile commands up to date.
  end_set_up
  mapfile -d '' files < <(git ls-files -z --cached --others --exclude-standard -- "${named[@]}")
  ((${#files[@]})) || die "there is nothing to lint: git knows no such file"

  local cpp='\.[ch]pp$' py='\.pyi?$' units='\.[ch]pp$'
  # When all sources are read, so are the headers that they include.
  (($#)) || units='\.cpp$'
  lint clang-format "$cpp" "$(find_llvm clang-format)" --dry-run --Werror
  lint ruff-check "$py" python -m ruff check --quiet
  lint ruff-format "$py" python -m ruff format --quiet --diff
  lint mypy "^(python|bench|scripts)/.*$py" check_types
  lint shellcheck '^(dev|\.ci/run|scripts/.*\.sh)$' check_scripts
  lint actionlint '(^|/)\.github/workflows/[^/]*\.ya?ml$' actionlint
  lint clang-tidy "$units" python scripts/tidy.py "$(find_llvm clang-tidy)"
  if ((${#failed[@]})); then
    say "lint failed: ${failed[*]}"
    return 1
  fi
  say "lint passed"
}
