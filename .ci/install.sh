# shellcheck shell=bash
# Installs the tools that are missing, on Debian. Call these from the root of the checkout.

apt_install() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# Each argument is PROGRAM, or PROGRAM:PACKAGE where the names differ.
install_programs() {
    local need missing=()
    for need in "$@"; do
        command -v "${need%%:*}" >/dev/null || missing+=("${need#*:}")
    done
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

install_multilib() {
    echo '#include <cstdio>' | g++ -m32 -xc++ -fsyntax-only - 2>/dev/null || apt_install g++-multilib
}

install_wine() {
    install_programs wine
    # Without it, one start in about 10,000 fails with error 1359: an address that Wine needs is already taken.
    [[ ! -f /etc/debian_version || -e /usr/lib/wine/wine64-preloader ]] || apt_install wine64-preloader
}

# The arguments are the other targets whose standard library is needed.
install_rust() {
    local target
    cargo fmt --version >/dev/null && cargo clippy --version >/dev/null || rustup component add rustfmt clippy
    for target in "$@"; do
        .ci/cross-cargo "$target"
    done
    cargo fetch --quiet --locked
}

install_dotnet() {
    if ! command -v dotnet >/dev/null; then
        [[ -d target/dotnet ]] || micromamba create --quiet --yes --prefix "$PWD/target/dotnet" -c conda-forge dotnet-sdk
        export DOTNET_ROOT=$PWD/target/dotnet/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
        export PATH=$DOTNET_ROOT:$PATH
    fi
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
    # The C# compiler runs too briefly to gain from profiling itself.
    export DOTNET_TieredPGO=0
}

# Python's linter and type checker, NumPy, and the readers of Parquet that the tests use.
install_python_packages() {
    python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
    export PYTHON=$PWD/target/python/bin/python
    [[ -x target/python/bin/pip && -x $PYTHON ]] || python3 -m venv target/python
    "$PYTHON" -m pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
}
