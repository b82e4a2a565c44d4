name: Stand-in for actions/checkout
description: Fetches from the repository in $STAND_IN_ORIGIN, as deep as it is asked to.
inputs:
  ref: { description: The commit, default: "" }
  fetch-depth: { description: 0 for all history, default: "1" }
  filter: { description: Ignored, default: "" }
  submodules: { description: Ignored, default: "" }
  persist-credentials: { description: Ignored, default: "" }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        COMMIT: ${{ inputs.ref || github.sha }}
        DEPTH: ${{ inputs.fetch-depth }}
      run: |
        git init --quiet --template= --initial-branch=none
        git remote add origin "file://$STAND_IN_ORIGIN"
        if ((DEPTH == 0)); then
          git fetch --quiet origin "$COMMIT" "+refs/heads/*:refs/remotes/origin/*"
        else
          git fetch --quiet --depth="$DEPTH" origin "$COMMIT"
        fi
        git checkout --quiet "$COMMIT"
