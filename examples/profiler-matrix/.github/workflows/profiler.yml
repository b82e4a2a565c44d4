# Generated from tracevet.toml. Edit that, and run:
#   tracevet workflow -o .github/workflows/profiler.yml

name: Profiler

on:
  pull_request:
  merge_group:
  push:
    branches:
      - main
    tags:
      - ciflow/cuda/*
      - ciflow/rocm/*
      - ciflow/xpu/*
  schedule:
    - cron: "0 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event.pull_request.number || github.ref }}-${{ github.event_name == 'push' && github.ref_type == 'branch' && github.sha || '' }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  plan:
    permissions:
      contents: read
    runs-on: ubuntu-latest
    timeout-minutes: 30
    outputs:
      any: ${{ steps.plan.outputs.any }}
      jobs: ${{ steps.plan.outputs.jobs }}
      run-simulated: ${{ steps.plan.outputs.run-simulated }}
      run-unit-tests: ${{ steps.plan.outputs.run-unit-tests }}
      run-cpu: ${{ steps.plan.outputs.run-cpu }}
      run-cuda: ${{ steps.plan.outputs.run-cuda }}
      run-rocm-build: ${{ steps.plan.outputs.run-rocm-build }}
      run-rocm: ${{ steps.plan.outputs.run-rocm }}
      run-xpu: ${{ steps.plan.outputs.run-xpu }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0
          filter: blob:none
      - name: Install tracevet
        shell: bash
        run: |
          python3 -m venv "$RUNNER_TEMP/tracevet"
          "$RUNNER_TEMP/tracevet/bin/python" -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl
          echo "$RUNNER_TEMP/tracevet/bin" >>"$GITHUB_PATH"
      - name: Choose the jobs
        shell: bash
        id: plan
        run: tracevet plan

  simulated:
    name: simulated (${{ matrix.backend }}, ${{ matrix.image }})
    needs:
      - plan
    if: needs.plan.outputs.run-simulated == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - backend: soft
            image: almalinux-builder:cpu
            tracevet-leg: simulated.soft-almalinux-builder_cpu
          - backend: cuda-sim
            image: almalinux-builder:cuda13.0
            tracevet-leg: simulated.cuda-sim-almalinux-builder_cuda13.0
          - backend: rocm-sim
            image: manylinux2_28-builder:rocm7.2
            tracevet-leg: simulated.rocm-sim-manylinux2_28-builder_rocm7.2
          - backend: xpu-sim
            image: manylinux2_28-builder:xpu
            tracevet-leg: simulated.xpu-sim-manylinux2_28-builder_xpu
    uses: pytorch/test-infra/.github/workflows/linux_job_v3.yml@main
    with:
      runner: mt-l-x86iavx512-8-64
      timeout: 180
      docker-image: pytorch/${{ matrix.image }}
      submodules: recursive
      fetch-depth: 0
      upload-artifact: results-${{ matrix.tracevet-leg }}
      script: |
        set +ux -eo pipefail
        export TRACEVET_BACKEND='${{ matrix.backend }}'
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet_junit() {
          [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report "$TRACEVET_OUT" \
            --format junit="$RUNNER_TEST_RESULTS_DIR/tracevet.xml" >/dev/null || true
        }
        trap tracevet_junit EXIT
        (
        tracevet integrate --backend "$TRACEVET_BACKEND" --base HEAD^ --out "$TRACEVET_OUT"
        )

        date -u >"$tracevet_leg/finished"

  unit-tests:
    needs:
      - plan
    if: needs.plan.outputs.run-unit-tests == 'true'
    permissions:
      contents: read
      id-token: write
    uses: pytorch/test-infra/.github/workflows/linux_job_v3.yml@main
    with:
      runner: mt-l-x86iavx512-8-64
      timeout: 30
      submodules: recursive
      upload-artifact: results-unit-tests
      script: |
        set +ux -eo pipefail
        tracevet_leg="$RUNNER_ARTIFACT_DIR/unit-tests"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet_junit() {
          [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report "$TRACEVET_OUT" \
            --format junit="$RUNNER_TEST_RESULTS_DIR/tracevet.xml" >/dev/null || true
        }
        trap tracevet_junit EXIT
        (
        .ci/unit-tests.sh --output-junit "$TRACEVET_OUT/ctest.xml"
        )

        date -u >"$tracevet_leg/finished"

  cpu:
    needs:
      - plan
    if: needs.plan.outputs.run-cpu == 'true'
    permissions:
      contents: read
      id-token: write
    uses: pytorch/test-infra/.github/workflows/linux_job_v3.yml@main
    with:
      runner: mt-l-x86iavx512-8-64
      timeout: 180
      submodules: recursive
      upload-artifact: results-cpu
      script: |
        set +ux -eo pipefail
        export TRACEVET_BACKEND=cpu
        tracevet_leg="$RUNNER_ARTIFACT_DIR/cpu"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet doctor --backend cpu

        tracevet_junit() {
          [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report "$TRACEVET_OUT" \
            --format junit="$RUNNER_TEST_RESULTS_DIR/tracevet.xml" >/dev/null || true
        }
        trap tracevet_junit EXIT
        (
        tracevet integrate --backend "$TRACEVET_BACKEND" --route source --out "$TRACEVET_OUT"
        )

        date -u >"$tracevet_leg/finished"

  cuda:
    needs:
      - plan
    if: needs.plan.outputs.run-cuda == 'true'
    permissions:
      contents: read
    uses: pytorch/test-infra/.github/workflows/linux_job_v2.yml@main
    with:
      runner: linux.g5.4xlarge.nvidia.gpu
      timeout: 180
      submodules: recursive
      upload-artifact: results-cuda
      gpu-arch-type: cuda
      gpu-arch-version: "13.0"
      script: |
        set +ux -eo pipefail
        export TRACEVET_BACKEND=cuda
        tracevet_leg="$RUNNER_ARTIFACT_DIR/cuda"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet doctor --backend cuda --expect-arch sm_86 --expect-warp-size 32

        tracevet_junit() {
          [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report "$TRACEVET_OUT" \
            --format junit="$RUNNER_TEST_RESULTS_DIR/tracevet.xml" >/dev/null || true
        }
        trap tracevet_junit EXIT
        (
        tracevet integrate --backend "$TRACEVET_BACKEND" --route source --out "$TRACEVET_OUT"
        )

        date -u >"$tracevet_leg/finished"

  rocm-build:
    name: rocm-build (${{ matrix.rocm }})
    needs:
      - plan
    if: needs.plan.outputs.run-rocm-build == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - rocm: "7.2"
            tracevet-leg: rocm-build.7.2
    uses: pytorch/test-infra/.github/workflows/linux_job_v3.yml@main
    with:
      runner: mt-l-x86iavx512-8-64
      timeout: 180
      docker-image: pytorch/manylinux2_28-builder:rocm${{ matrix.rocm }}
      submodules: recursive
      upload-artifact: results-${{ matrix.tracevet-leg }}
      script: |
        set +ux -eo pipefail
        export PYTORCH_ROCM_ARCH=gfx950
        export TRACEVET_BACKEND=rocm
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        (
        tracevet integrate --backend rocm --only build --artifacts built
        )

        tar -cf "$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}.tar" -- built
        date -u >"$tracevet_leg/finished"

  rocm:
    name: rocm (${{ matrix.rocm }})
    needs:
      - plan
      - rocm-build
    if: needs.plan.outputs.run-rocm == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - rocm: "7.2"
            tracevet-leg: rocm.7.2
            tracevet-from-rocm-build: rocm-build.7.2
    uses: pytorch/test-infra/.github/workflows/linux_job_v2.yml@main
    with:
      runner: linux.rocm.gpu.gfx950.1
      timeout: 60
      docker-image: pytorch/manylinux2_28-builder:rocm${{ matrix.rocm }}
      submodules: recursive
      download-artifact: results-${{ matrix.tracevet-from-rocm-build }}
      upload-artifact: results-${{ matrix.tracevet-leg }}
      gpu-arch-type: rocm
      gpu-arch-version: ${{ matrix.rocm }}
      no-sudo: true
      script: |
        set +ux -eo pipefail
        export TRACEVET_BACKEND=rocm
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        source .ci/activate.sh

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tar -xf "$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-from-rocm-build }}.tar" --no-same-owner
        rm -rf "${RUNNER_ARTIFACT_DIR:?}/${{ matrix.tracevet-from-rocm-build }}"{,.tar}

        tracevet doctor --backend rocm --expect-arch gfx950 --expect-warp-size 64

        tracevet_junit() {
          [[ -z $RUNNER_TEST_RESULTS_DIR ]] || tracevet report "$TRACEVET_OUT" \
            --format junit="$RUNNER_TEST_RESULTS_DIR/tracevet.xml" >/dev/null || true
        }
        trap tracevet_junit EXIT
        (
        tracevet integrate --backend rocm --only test --artifacts built --out "$TRACEVET_OUT"
        )

        date -u >"$tracevet_leg/finished"

  xpu:
    needs:
      - plan
    if: needs.plan.outputs.run-xpu == 'true'
    permissions:
      contents: read
    runs-on:
      - self-hosted
      - ${{ vars.XPU_RUNNER }}
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          submodules: recursive
      - name: Run xpu
        shell: bash
        env:
          TRACEVET_BACKEND: xpu
        run: |
          set +ux -eo pipefail
          tracevet_leg="$RUNNER_TEMP/tracevet-results/xpu"
          export TRACEVET_OUT="$tracevet_leg/out"
          mkdir -p "$TRACEVET_OUT"

          source .ci/activate.sh

          python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

          tracevet doctor --backend xpu

          (
          tracevet integrate --backend "$TRACEVET_BACKEND" --route source --out "$TRACEVET_OUT"
          )

          date -u >"$tracevet_leg/finished"
      - name: Upload the results
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-xpu
          path: ${{ runner.temp }}/tracevet-results
          overwrite: true

  # Make this job the required check.
  verdict:
    needs:
      - plan
      - simulated
      - unit-tests
      - cpu
      - cuda
      - rocm-build
      - rocm
      - xpu
    if: always()
    permissions: {}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Download the results
        if: needs.plan.outputs.any == 'true'
        uses: actions/download-artifact@v7
        with:
          pattern: results-*
          merge-multiple: true
          path: ${{ runner.temp }}/tracevet-results
      - name: Judge the planned jobs
        shell: bash
        id: judge
        if: always()
        env:
          PLAN: ${{ needs.plan.result }}
          PLANNED: ${{ needs.plan.outputs.jobs }}
          RESULTS: ${{ runner.temp }}/tracevet-results
          TO_MERGE: ${{ runner.temp }}/tracevet-to-merge
          JOBS: |
            simulated ${{ needs.simulated.result }} finished,out/results.json simulated.soft-almalinux-builder_cpu simulated.cuda-sim-almalinux-builder_cuda13.0 simulated.rocm-sim-manylinux2_28-builder_rocm7.2 simulated.xpu-sim-manylinux2_28-builder_xpu
            unit-tests ${{ needs.unit-tests.result }} finished,out/*.xml unit-tests
            cpu ${{ needs.cpu.result }} finished,out/results.json cpu
            cuda ${{ needs.cuda.result }} finished,out/results.json cuda
            rocm-build ${{ needs.rocm-build.result }} finished rocm-build.7.2
            rocm ${{ needs.rocm.result }} finished,out/results.json rocm.7.2
            xpu ${{ needs.xpu.result }} finished,out/results.json xpu
        run: |
          status=0
          fail() {
            echo "::error::$1"
            echo "- **$1**" >>"$GITHUB_STEP_SUMMARY"
            status=1
          }
          [[ $PLAN == success && $PLANNED == \[*\] ]] || fail "there is no plan: its job ended as $PLAN"
          compgen -G "$RESULTS/*/out/results.json" >"$TO_MERGE" || true
          read -ra planned <<<"${PLANNED//[^[:alnum:]_-]/ }"
          for job in "${planned[@]}"; do
            read -ra facts <<<"$(grep "^$job " <<<"$JOBS")"
            case ${facts[1]-} in
              success) ;;
              failure) fail "$job failed" ;;
              cancelled | skipped) fail "$job was ${facts[1]}" ;;
              *) fail "$job is planned but is not in this workflow; run tracevet workflow again" ;;
            esac
            IFS=, read -ra files <<<"${facts[2]-}"
            for leg in "${facts[@]:3}"; do
              lost=
              for file in "${files[@]}"; do
                found=$(compgen -G "$RESULTS/$leg/$file") || lost=yes
                [[ $file == finished ]] || echo "${found:-$RESULTS/$leg/$file}" >>"$TO_MERGE"
              done
              [[ -z $lost || ${facts[1]} != success ]] || fail "$leg left no result"
            done
          done
          [[ ! -s $TO_MERGE ]] || echo results=true >>"$GITHUB_OUTPUT"
          ((status)) || echo "Every planned job passed: ${planned[*]:-there were none}" | tee -a "$GITHUB_STEP_SUMMARY"
          exit "$status"
      - name: Install tracevet
        shell: bash
        if: always() && steps.judge.outputs.results == 'true'
        run: |
          python3 -m venv "$RUNNER_TEMP/tracevet"
          "$RUNNER_TEMP/tracevet/bin/python" -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl
          echo "$RUNNER_TEMP/tracevet/bin" >>"$GITHUB_PATH"
      - name: Merge the results
        shell: bash
        if: always() && steps.judge.outputs.results == 'true'
        env:
          TO_MERGE: ${{ runner.temp }}/tracevet-to-merge
          REPORT: ${{ runner.temp }}/tracevet-report
        run: |
          status=0
          mapfile -t files < <(sort -u "$TO_MERGE")
          tracevet report "${files[@]}" --format github \
            --format markdown="$REPORT/report.md" \
            --format html="$REPORT/report.html" \
            --format json="$REPORT/results.json" || status=$?
          [[ ! -f $REPORT/report.md ]] || cat "$REPORT/report.md" >>"$GITHUB_STEP_SUMMARY"
          exit "$status"
      - name: Upload the report
        if: always() && steps.judge.outputs.results == 'true'
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: ${{ runner.temp }}/tracevet-report
          overwrite: true
