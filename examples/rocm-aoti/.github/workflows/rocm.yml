# Generated from tracevet.toml. Edit that, and run:
#   tracevet workflow -o .github/workflows/rocm.yml

name: ROCm

on:
  pull_request:
  push:
    branches:
      - main
      - release/*
    tags:
      - ciflow/rocm/*
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.event.pull_request.number || github.ref }}-${{ github.event_name == 'push' && github.ref_type == 'branch' && github.sha || '' }}
  cancel-in-progress: false

jobs:
  plan:
    permissions:
      contents: read
    runs-on: ubuntu-latest
    timeout-minutes: 30
    outputs:
      any: ${{ steps.plan.outputs.any }}
      jobs: ${{ steps.plan.outputs.jobs }}
      run-aoti-gfx950: ${{ steps.plan.outputs.run-aoti-gfx950 }}
      run-voxtral-gfx950: ${{ steps.plan.outputs.run-voxtral-gfx950 }}
      run-voxtral-gfx1100: ${{ steps.plan.outputs.run-voxtral-gfx1100 }}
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

  aoti-gfx950:
    name: aoti-gfx950 (${{ matrix.rocm }})
    needs:
      - plan
    if: needs.plan.outputs.run-aoti-gfx950 == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - rocm: "7.2"
            tracevet-leg: aoti-gfx950.7.2
    uses: pytorch/test-infra/.github/workflows/linux_job_v2.yml@main
    with:
      runner: linux.rocm.gpu.gfx950.1
      timeout: 150
      docker-image: pytorch/manylinux2_28-builder:rocm${{ matrix.rocm }}
      submodules: recursive
      ref: ${{ github.event.pull_request.head.sha || github.sha }}
      upload-artifact: results-${{ matrix.tracevet-leg }}
      gpu-arch-type: rocm
      gpu-arch-version: ${{ matrix.rocm }}
      no-sudo: true
      use-custom-docker-registry: false
      script: |
        set +ux -eo pipefail
        export ROCM_VERSION='${{ matrix.rocm }}'
        export TORCH_INDEX='${{ vars.TORCH_INDEX }}'
        export TRACEVET_BACKEND=rocm
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        conda create --yes --name rocm-tests python=3.11
        conda activate rocm-tests
        pip install torch --index-url "$TORCH_INDEX/rocm$ROCM_VERSION"

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet doctor --backend rocm --expect-arch gfx950 --expect-warp-size 64

        (
        bash .ci/scripts/test-rocm-aoti.sh
        )

        date -u >"$tracevet_leg/finished"

  voxtral-gfx950:
    name: voxtral-gfx950 (${{ matrix.rocm }})
    needs:
      - plan
    if: needs.plan.outputs.run-voxtral-gfx950 == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - rocm: "7.2"
            tracevet-leg: voxtral-gfx950.7.2
    uses: pytorch/test-infra/.github/workflows/linux_job_v2.yml@main
    secrets: inherit
    with:
      runner: linux.rocm.gpu.gfx950.1
      timeout: 180
      docker-image: pytorch/manylinux2_28-builder:rocm${{ matrix.rocm }}
      submodules: recursive
      ref: ${{ github.event.pull_request.head.sha || github.sha }}
      secrets-env: EXECUTORCH_HF_TOKEN
      upload-artifact: results-${{ matrix.tracevet-leg }}
      gpu-arch-type: rocm
      gpu-arch-version: ${{ matrix.rocm }}
      no-sudo: true
      use-custom-docker-registry: false
      script: |
        set +ux -eo pipefail
        export ROCM_VERSION='${{ matrix.rocm }}'
        export TORCH_INDEX='${{ vars.TORCH_INDEX }}'
        export TRACEVET_BACKEND=rocm
        export EXECUTORCH_HF_TOKEN="$SECRET_EXECUTORCH_HF_TOKEN"
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        conda create --yes --name rocm-tests python=3.11
        conda activate rocm-tests
        pip install torch --index-url "$TORCH_INDEX/rocm$ROCM_VERSION"

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet doctor --backend rocm --expect-arch gfx950 --expect-warp-size 64

        (
        bash .ci/scripts/test-rocm-voxtral.sh
        )

        date -u >"$tracevet_leg/finished"

  # Disabled, so never planned: its runner is unstable
  voxtral-gfx1100:
    name: voxtral-gfx1100 (${{ matrix.rocm }})
    needs:
      - plan
    if: needs.plan.outputs.run-voxtral-gfx1100 == 'true'
    permissions:
      contents: read
      id-token: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - rocm: "7.2"
            tracevet-leg: voxtral-gfx1100.7.2
    concurrency:
      group: gfx1100-${{ matrix.tracevet-leg }}-${{ github.event_name }}-${{ github.event.pull_request.number || github.ref }}-${{ github.event_name == 'push' && github.ref_type == 'branch' && github.sha || '' }}
      cancel-in-progress: ${{ github.event_name == 'pull_request' }}
    uses: pytorch/test-infra/.github/workflows/linux_job_v2.yml@main
    secrets: inherit
    with:
      runner: linux.rocm.gpu.gfx1100
      timeout: 180
      docker-image: pytorch/manylinux2_28-builder:rocm${{ matrix.rocm }}
      submodules: recursive
      ref: ${{ github.event.pull_request.head.sha || github.sha }}
      secrets-env: EXECUTORCH_HF_TOKEN
      upload-artifact: results-${{ matrix.tracevet-leg }}
      gpu-arch-type: rocm
      gpu-arch-version: ${{ matrix.rocm }}
      no-sudo: true
      use-custom-docker-registry: false
      script: |
        set +ux -eo pipefail
        export ROCM_VERSION='${{ matrix.rocm }}'
        export TORCH_INDEX='${{ vars.TORCH_INDEX }}'
        export TRACEVET_BACKEND=rocm
        export EXECUTORCH_HF_TOKEN="$SECRET_EXECUTORCH_HF_TOKEN"
        tracevet_leg="$RUNNER_ARTIFACT_DIR/${{ matrix.tracevet-leg }}"
        export TRACEVET_OUT="$tracevet_leg/out"
        mkdir -p "$TRACEVET_OUT"

        conda create --yes --name rocm-tests python=3.11
        conda activate rocm-tests
        pip install torch --index-url "$TORCH_INDEX/rocm$ROCM_VERSION"

        python3 -m pip install --quiet --force-reinstall https://example.com/tracevet-0.1.0-py3-none-manylinux_2_28_x86_64.whl

        tracevet doctor --backend rocm --expect-arch gfx1100 --expect-warp-size 32

        (
        bash .ci/scripts/test-rocm-voxtral.sh
        )

        date -u >"$tracevet_leg/finished"

  # Make this job the required check.
  verdict:
    needs:
      - plan
      - aoti-gfx950
      - voxtral-gfx950
      - voxtral-gfx1100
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
            aoti-gfx950 ${{ needs.aoti-gfx950.result }} finished aoti-gfx950.7.2
            voxtral-gfx950 ${{ needs.voxtral-gfx950.result }} finished voxtral-gfx950.7.2
            voxtral-gfx1100 ${{ needs.voxtral-gfx1100.result }} finished voxtral-gfx1100.7.2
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
