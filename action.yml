name: sbatchlint
description: Check Slurm job scripts, and annotate what is wrong with them.
branding:
  icon: check-square
  color: blue
inputs:
  paths:
    description: Files and folders to check, separated by spaces.
    default: .
  args:
    description: Further flags, such as --profile yen.
    default: ""
  format:
    description: The output format.
    default: github
runs:
  using: composite
  steps:
    - name: Install sbatchlint
      shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/sbatchlint"
        "$RUNNER_TEMP/sbatchlint/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Run sbatchlint
      shell: bash
      env: # through the environment, so that an input is never read as shell code
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.format }}
      run: |
        printf '%s\n' "$ARGS" -- "$PATHS" | xargs printf '%s\0' > "$RUNNER_TEMP/sbatchlint.args"
        mapfile -d '' arguments < "$RUNNER_TEMP/sbatchlint.args"
        "$RUNNER_TEMP/sbatchlint/bin/sbatchlint" check --format "$FORMAT" "${arguments[@]}"
