# Stands in for PyTorch's linux_job_v2.yml, and with a few changes for linux_job_v3.yml. It keeps
# what those promise a script, and starts no container.
name: Stand-in

"on":
  workflow_call:
    inputs:
      script: { type: string }
      runner: { type: string }
      ref: { type: string, default: "" }
      fetch-depth: { type: number, default: 1 }
      secrets-env: { type: string, default: "" }
      download-artifact: { type: string, default: "" }
      upload-artifact: { type: string, default: "" }
      continue-on-error: { type: boolean, default: false }
      # These have no effect here.
      docker-image: { type: string, default: "" }
      gpu-arch-type: { type: string, default: "" }
      gpu-arch-version: { type: string, default: "" }
      no-sudo: { type: boolean, default: false }
      submodules: { type: string, default: "" }
      timeout: { type: number, default: 30 }
      use-custom-docker-registry: { type: boolean, default: true }

jobs:
  job:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.ref }}
          fetch-depth: ${{ inputs.fetch-depth }}
      - if: inputs.download-artifact != ''
        uses: actions/download-artifact@v7
        with:
          name: ${{ inputs.download-artifact }}
          path: ${{ runner.temp }}/artifacts
      - continue-on-error: ${{ inputs.continue-on-error }}
        shell: python3 -I -S {0}
        env:
          STAND_IN_CALL: |
            {"script": ${{ toJSON(inputs.script) }}, "names": ${{ toJSON(inputs.secrets-env) }},
             "secrets": ${{ toJSON(secrets) }}, "token": ${{ toJSON(github.token) }}}
        run: |
          import json, os
          variables = dict(os.environ)
          call = json.loads(variables.pop("STAND_IN_CALL"))
          # GitHub spells this one in lower case, and gives it to any called workflow. act does neither.
          secrets = {**call["secrets"], "github_token": call["token"]}
          secrets.pop("GITHUB_TOKEN", None)
          for name in call["names"].split() or secrets:
              variables["SECRET_" + name.upper()] = secrets.get(name, "")
          variables["RUNNER_ARTIFACT_DIR"] = variables["RUNNER_TEMP"] + "/artifacts"
          variables["RUNNER_TEST_RESULTS_DIR"] = variables["STAND_IN_TEST_RESULTS"]
          os.makedirs(variables["RUNNER_ARTIFACT_DIR"], exist_ok=True)
          os.execvpe("bash", ["bash", "-euxo", "pipefail", "-c", call["script"]], variables)
      - if: always() && inputs.upload-artifact != ''
        uses: actions/upload-artifact@v6
        with:
          name: ${{ inputs.upload-artifact }}
          path: ${{ runner.temp }}/artifacts
