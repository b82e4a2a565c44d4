# What every step of ./dev's set-up shares.

say() { echo "dev: $*" >&2; }

# Status 1 would mean that the profiler is wrong.
die() {
  say "$@"
  exit 2
}

has() { command -v "$1" >/dev/null; }

# is_done STAMP INPUTS, mark_done STAMP INPUTS: a step is repeated when its inputs change.
is_done() { [[ -f $1 && $(<"$1") == "$2" ]]; }
mark_done() { echo "$2" >"$1"; }

# Between these two, output goes to standard error and other calls of ./dev wait their turn.
begin_set_up() {
  mkdir -p "$deps/bin" || die "the checkout must be writable"
  exec 8>&1 1>&2 9>"$deps/lock"
  if has flock && ! flock --nonblock 9; then
    say "waiting for another ./dev to finish its set-up"
    flock 9
  fi
  PATH=$deps/bin:$PATH
}

end_set_up() { exec 1>&8 8>&- 9>&-; }
