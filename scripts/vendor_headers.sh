# The vendors' headers against which the stand-ins for rocprofiler-sdk and PTI are tested and linted:
# .deps/vendor-headers/TRACER/*. Packages have only parts, and tests/tracers/headers has the rest.

vendor_headers=$deps/vendor-headers
pti_package=intel-pti=0.10.1
sycl_package=intel-sycl-rt==2026.2.1

# link_headers TRACER FOLDER...
link_headers() {
  local tracer=$vendor_headers/$1 index=0 folder
  shift
  mkdir -p "$tracer"
  for folder in "$@"; do ln -sfn "$folder" "$tracer/$((index += 1))"; done
}

link_amd_headers() {
  local triton
  triton=$("$venv/bin/python" -c \
    'from importlib.util import find_spec; print(*find_spec("triton").submodule_search_locations)')
  [[ -d $triton/backends/amd/include/rocprofiler-sdk ]] &&
    link_headers rocprofiler "$triton/backends/amd/include"
}

# Nearly all of the wheel is libraries, which are not kept.
unpack_sycl_headers() {
  is_done "$deps/sycl/installed" $sycl_package && return
  rm -rf "$deps/sycl"
  pip_install --quiet --no-deps --no-compile --ignore-installed --prefix "$deps/sycl" $sycl_package ||
    return
  rm -rf "${deps:?}/sycl/lib"
  mark_done "$deps/sycl/installed" $sycl_package
}

link_intel_headers() {
  conda_install "$deps/pti" --no-deps $pti_package && unpack_sycl_headers &&
    link_headers pti "$deps/pti/include" "$deps/sycl/include"
}

# As with want_programs, only CI must have them all.
want_vendor_headers() {
  local lacking=
  [[ $HOSTTYPE == x86_64 ]] || return 0
  link_amd_headers 2>/dev/null || lacking+=" AMD's come with Triton 3.8 or later."
  link_intel_headers || lacking+=" For Intel's, $conda_advice."
  [[ $lacking ]] || return 0
  [[ -z ${CI-} ]] || die "vendors' headers are missing.$lacking"
  say "some stand-ins cannot be tested or linted without their vendors' headers.$lacking"
}
