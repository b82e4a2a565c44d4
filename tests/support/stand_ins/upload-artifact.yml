name: Stand-in for actions/upload-artifact
description: Copies into $STAND_IN_ARTIFACTS. Modes, hidden files and empty folders are lost.
inputs:
  name: { description: The artifact, required: true }
  path: { description: A file or a folder, required: true }
  overwrite: { description: "Ignored, since no two jobs may share a name", default: "" }
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FROM: ${{ inputs.path }}
      run: |
        [[ $NAME != *[\":\<\>\|*?\\/]* ]]
        [[ $NAME != "$STAND_IN_LOST" && -e $FROM ]] || exit 0
        if [[ -d $FROM ]]; then cd "$FROM" && top=.; else cd "${FROM%/*}" && top=${FROM##*/}; fi
        mapfile -d '' files < <(find "$top" -type f -not -path '*/.*' -print0)
        [[ ${files[*]} ]] || exit 0
        [[ ${files[*]} != *[\":\<\>\|*?$'\r\n']* ]]
        mkdir "$STAND_IN_ARTIFACTS/$NAME"
        cp --parents --no-preserve=mode -- "${files[@]}" "$STAND_IN_ARTIFACTS/$NAME"
