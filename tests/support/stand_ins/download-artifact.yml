name: Stand-in for actions/download-artifact
description: Copies out of $STAND_IN_ARTIFACTS. A name must be there, and a pattern need not match.
inputs:
  name: { description: One artifact, default: "" }
  pattern: { description: Any number of them, default: "" }
  merge-multiple: { description: Whether those share one folder, default: "false" }
  path: { description: The folder, required: true }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        PATTERN: ${{ inputs.pattern }}
        MERGES: ${{ inputs.merge-multiple }}
        INTO: ${{ inputs.path }}
      run: |
        shopt -s nullglob
        mkdir -p "$INTO"
        [[ -z $NAME ]] || exec cp -r "$STAND_IN_ARTIFACTS/$NAME/." "$INTO"
        for artifact in "$STAND_IN_ARTIFACTS"/$PATTERN; do
          [[ $MERGES != true ]] || artifact+=/.
          cp -r "$artifact" "$INTO"
        done
