- id: pawl-verify
  name: Pawl verifies what is staged
  entry: pawl verify --staged
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true

- id: pawl-verify-push
  name: Pawl verifies the commits to push
  entry: sh -c 'exec pawl verify --tip "${PRE_COMMIT_TO_REF:-${PRE_COMMIT_LOCAL_BRANCH:-HEAD}}" "$@"' sh
  args: [--base, origin/HEAD]
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
