#!/bin/sh
# The GitHub Action's one step. `action.yml` describes its variables.
set -eu

branch=${PAWL_BASE:-${GITHUB_BASE_REF:?is not set, so give the action its input base}}
branch=${branch#refs/heads/}
base=origin/$branch
case ${PAWL_ALLOW_WAIVED:-false} in
  true) set -- --base "$base" --allow-waived ;;
  false) set -- --base "$base" ;;
  *) echo 'pawl: "allow-waived" must be true or false.' >&2 && exit 2 ;;
esac

# A job's checkout has one commit, and no base.
deepen=$(git rev-parse --is-shallow-repository | sed -n 's/^true$/--unshallow/p')
git fetch --quiet --no-tags ${deepen:+"$deepen"} origin "+refs/heads/$branch:refs/remotes/$base"
if git merge-base --is-ancestor HEAD "refs/remotes/$base"; then
  echo "pawl: the checkout has no commit beyond $base, so there is nothing to verify." \
    "Run this on pull_request or merge_group, not on pull_request_target or a push to the base." >&2
  exit 1
fi

if ! command -v pawl >/dev/null; then
  folder=$(mktemp -d "${RUNNER_TEMP:-/tmp}/pawl.XXXXXX")
  npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts "opencode-pawl@${PAWL_VERSION:-latest}"
  PATH=$folder/node_modules/.bin:$PATH
fi

status=0
pawl check "$@" || status=1
pawl verify "$@" || status=1
if [ -n "${GITHUB_STEP_SUMMARY:-}" ]; then pawl report "$@" >>"$GITHUB_STEP_SUMMARY"; fi
exit $status
