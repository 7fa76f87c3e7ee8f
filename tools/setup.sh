# shellcheck shell=bash
# Installs what `dev` needs and does not find, and says so.

install_packages() {
  local package
  local -a missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu, so these must be installed already: $*"
    return
  fi
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed >/dev/null || missing+=("$package")
  done
  ((${#missing[@]} != 0)) || return 0
  say "installing with apt-get: ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "install them as root, then run this again"
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq || say "some package lists could not be updated"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    die "they could not be installed; Debian has them all from 12 on, and Ubuntu from 24.04"
} >&2

install_build_packages() {
  install_packages g++ cmake ninja-build ccache catch2 libcli11-dev nlohmann-json3-dev libstb-dev libvulkan-dev \
    libvulkan-volk-dev glslang-dev glslang-tools spirv-tools spirv-headers libspirv-cross-c-shared-dev libxxhash-dev \
    clang-19 python3 pkgconf dpkg-dev file git libopenmpi-dev openmpi-bin libzstd1 liblz4-1
}

install_fuzz_packages() { install_packages libclang-rt-19-dev; }

install_lint_packages() { install_packages git clang-format-19 clang-tidy-19 shellcheck mypy flake8; }

conda_client() { command -v micromamba || command -v mamba || command -v conda; }

# Makes sure that Vulkan has a device. Takes the path of the gantry command, and may export the loader's variables.
provide_vulkan() {
  local client
  ! has_hardware_vulkan "$1" || return 0
  install_packages mesa-vulkan-drivers vulkan-validationlayers
  [[ -z $(list_devices "$1" | awk '/^vulkan:/ && $3 == "yes"') ]] || return 0

  if client=$(conda_client); then
    use_conda_lavapipe "$client"
    return
  fi
  say "this system's lavapipe ends long loops early, so kernels that loop are refused on it;" \
    "with micromamba, mamba or conda on PATH, a newer one is installed and used"
}

use_conda_lavapipe() {
  local -r client=$1
  local -r prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gantry/lavapipe-26
  local -r ours=$prefix/gantry
  if [[ ! -f $ours/ready ]]; then
    say "this system's lavapipe is too old; installing conda-forge's mesa-lavapipe and vulkan-validation-layers in $prefix"
    rm -rf "$prefix"
    "$client" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      'mesa-lavapipe=26' 'vulkan-validation-layers>=1.4' >&2
    mkdir -p "$ours/layers" "$ours/lib"
    # The manifest names the layer's library without a folder, which would load the system's.
    sed "s|\"libVkLayer_khronos_validation.so\"|\"$prefix/lib/libVkLayer_khronos_validation.so\"|" \
      "$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" >"$ours/layers/validation.json"
    # Both need a newer C++ runtime than the system's, and a process can load only one.
    ln -s "$prefix/lib/libstdc++.so.6" "$prefix/lib/libgcc_s.so.1" "$ours/lib"
    touch "$ours/ready"
  fi
  say "using lavapipe from $prefix"
  VK_DRIVER_FILES=$(find "$prefix/share/vulkan/icd.d" -name 'lvp_icd*.json')
  export VK_DRIVER_FILES VK_ICD_FILENAMES=$VK_DRIVER_FILES VK_LAYER_PATH=$ours/layers
  export LD_LIBRARY_PATH=$ours/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
