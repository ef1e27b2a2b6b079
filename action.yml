name: Pawl
description: Runs the base's checks, and verifies that each commit of a pull request is a reviewed patch
branding: { icon: check-circle, color: green }

inputs:
  base:
    description: The branch that the commits are to join
    default: ${{ github.base_ref || github.event.merge_group.base_ref || github.event.repository.default_branch }}
  allow-waived:
    description: Accept waivers, and a pawl.json that is weaker than the base's
    default: "false"
  working-directory:
    description: The folder that holds pawl.json
    default: .
  version:
    description: The version of Pawl to install, unless one is on PATH
    default: 0.2.0

runs:
  using: composite
  steps:
    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PAWL_BASE: ${{ inputs.base }}
        PAWL_ALLOW_WAIVED: ${{ inputs.allow-waived }}
        PAWL_VERSION: ${{ inputs.version }}
      run: sh "$GITHUB_ACTION_PATH/ci/verify.sh"
