# Generated from tracevet.toml. Edit that, and run:
#   tracevet workflow -o .github/workflows/ci.yml

name: CI

on:
  pull_request:
  merge_group:
  push:
    branches:
      - main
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
      run-test: ${{ steps.plan.outputs.run-test }}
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
          (
          sudo apt-get update
          sudo apt-get install --yes libcli11-dev libdw-dev libfmt-dev libisal-dev libmd-dev libre2-dev \
            libprotobuf-dev libpugixml-dev libsimdjson-dev libtomlplusplus-dev libutfcpp-dev \
            libzstd-dev nlohmann-json3-dev
          )
          "$RUNNER_TEMP/tracevet/bin/python" -m pip install --quiet --force-reinstall .
          echo "$RUNNER_TEMP/tracevet/bin" >>"$GITHUB_PATH"
      - name: Choose the jobs
        shell: bash
        id: plan
        run: tracevet plan

  test:
    needs:
      - plan
    if: needs.plan.outputs.run-test == 'true'
    permissions:
      contents: read
    runs-on: ubuntu-latest
    timeout-minutes: 180
    container:
      image: buildpack-deps:bookworm
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Run test
        shell: bash
        run: |
          set +ux -eo pipefail
          tracevet_leg="$RUNNER_TEMP/tracevet-results/test"
          export TRACEVET_OUT="$tracevet_leg/out"
          mkdir -p "$TRACEVET_OUT"

          git config --global --add safe.directory "$PWD"

          (
          .ci/run
          )

          date -u >"$tracevet_leg/finished"
      - name: Upload the results
        if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-test
          path: ${{ runner.temp }}/tracevet-results
          overwrite: true

  # Make this job the required check.
  verdict:
    needs:
      - plan
      - test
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
            test ${{ needs.test.result }} finished test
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
