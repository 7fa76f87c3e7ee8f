# shellcheck shell=bash
# For the tests that are scripts: a scratch folder, and checks of a command's status and output.

set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export GANTRY_CACHE_DIR=$scratch/cache

# outcome STATUS PATTERN COMMAND...: STATUS is 0, or 1 for any failure that is not a crash. Line breaks count as spaces.
outcome() {
  local -i status=0
  "${@:3}" >"$scratch/output" 2>&1 || status=$?
  if ((status > 125 || (status != 0) != $1)) || ! tr -s ' \n' ' ' <"$scratch/output" | grep -E -- "$2" >/dev/null; then
    cat "$scratch/output"
    echo "expected status $1 and '$2', but got status $status from: ${*:3}"
    exit 1
  fi
}

# Sets GANTRY_BACKEND, unless it names one device of that backend already.
use_backend() { [[ ${GANTRY_BACKEND:-} == "$1":* ]] || export GANTRY_BACKEND=$1; }

succeeds() { outcome 0 "$@"; }
fails() { outcome 1 "$@"; }
