# shellcheck shell=bash
# Installs what is missing. The other scripts source this from the root of the repository.

# Takes pairs of COMMAND:PACKAGE, and installs the Debian package of each command that is absent.
need() {
    local pair packages=() as_root=()
    for pair in "$@"; do
        command -v "${pair%%:*}" > /dev/null || packages+=("${pair#*:}")
    done
    [ ${#packages[@]} -gt 0 ] || return 0
    if ! command -v apt-get > /dev/null; then
        echo "error: please install ${packages[*]}" >&2
        return 1
    fi
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends ca-certificates "${packages[@]}" >&2
}

rust_is_recent() {
    local least found
    least=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    found=$(cargo --version 2> /dev/null | cut -d' ' -f2) || return 1
    printf '%s\n' "$least" "$found" | sort --check=quiet --version-sort
}

# A C++ compiler for the SAT solver, and a Rust that is recent enough.
need_compilers() {
    need g++:g++
    rust_is_recent && return
    PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    rust_is_recent && return
    if command -v rustup > /dev/null; then
        rustup toolchain install stable >&2
    else
        need curl:curl
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
    export RUSTUP_TOOLCHAIN=stable
}
