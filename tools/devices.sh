# shellcheck shell=bash
# What `dev` and a pack's `run` ask about this machine's devices. Each function takes the path of the gantry command.

say() { printf '== %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# One line for each device that opens: its id, its kind, and whether its kernels may loop.
list_devices() {
  "$1" info 2>/dev/null | awk '
    /^  [a-z]+:[0-9]+ / { id = $1 }
    $1 == "kind" { kind = $2 }
    $1 == "kernel" && $2 == "loops" { print id, kind, $3 }'
}

default_device() { "$1" info 2>/dev/null | awk '$1 == "default" && $2 == "device" { print $3 }'; }

named_backend() {
  local -l name=${GANTRY_BACKEND:-}
  name=${name%%:*}
  printf '%s' "${name//[[:space:]]/}"
}

# The backend that GANTRY_BACKEND names, present or not. Otherwise all that list a device, whether it opens or not,
# with a word on why each other is left out.
wanted_backends() {
  if [[ -n $(named_backend) ]]; then
    named_backend
  else
    "$1" info 2>/dev/null | awk '
      /^  unavailable / { sub(/^ *unavailable */, ""); print "== left out: " $0 >"/dev/stderr" }
      /^  [a-z]+:0 / { sub(/:.*/, "", $1); print $1 }'
  fi
}

has_hardware_vulkan() { [[ -n $(list_devices "$1" | awk '/^vulkan:/ && $2 != "software"') ]]; }

# Some tests fill a GPU's memory, so those on a GPU run one at a time.
test_jobs() { if [[ -n $(list_devices "$1" | awk '$2 != "software"') ]]; then echo 1; else nproc; fi; }
