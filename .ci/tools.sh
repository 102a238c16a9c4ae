# shellcheck shell=bash
# Shared by the scripts here: where things are kept, and how each tool is installed. Nothing is put in the checkout
# but links to installed Node packages.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
TOOLS=${DOTNET_DOCS_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/dotnet-docs-ci}
SHARED=$(dirname "$PWD")/shared
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$TOOLS/target}
export DOTNET_DOCS_OFFLINE=true DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 PYTHONDONTWRITEBYTECODE=1
export RUFF_CACHE_DIR=$TOOLS/ruff MYPY_CACHE_DIR=$TOOLS/mypy
mkdir -p "$TOOLS"

step() { printf '\n== %s (%d s)\n' "$*" "$SECONDS"; }

# debian PACKAGE...
debian() {
    dpkg -s "$@" >/dev/null 2>&1 || { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null; }
}

# conda NAME SPEC...
conda() {
    local folder=$TOOLS/$1
    shift
    [ -d "$folder/bin" ] || micromamba create -y -q -p "$folder" -c conda-forge "$@"
}

# python_packages NAME REQUIREMENTS
python_packages() {
    [ -x "$TOOLS/$1/bin/pip" ] || python3 -m venv "$TOOLS/$1"
    "$TOOLS/$1/bin/pip" install -q --disable-pip-version-check -r "$2"
}

# node_packages FOLDER
node_packages() {
    local installed
    installed=$TOOLS/node-$(sha256sum <"$1/package-lock.json" | cut -c1-12)
    if [ ! -e "$installed/done" ]; then
        mkdir -p "$installed"
        cp "$1/package.json" "$1/package-lock.json" "$installed"
        (cd "$installed" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error && touch "done")
    fi
    rm -rf "$1/node_modules"
    ln -s "$installed/node_modules" "$1/node_modules"
}

common_tools() {
    conda node nodejs=24
    conda dotnet dotnet-sdk=10
    export DOTNET_ROOT=$TOOLS/dotnet/lib/dotnet
    python_packages python .ci/requirements.txt
    export PATH=$TOOLS/python/bin:$TOOLS/node/bin:$PATH
    node_packages host/checks/node
    SCRATCH=$(mktemp -d)
    trap 'rm -rf "$SCRATCH"' EXIT
}

# Unpacks the documentation sets, once, and sets CORPUS.
unpack_corpus() {
    CORPUS=$TOOLS/corpus-$(sha256sum <"$SHARED/corpus/docsets.json" | cut -c1-12)
    if [ ! -e "$CORPUS/done" ]; then
        mkdir -p "$CORPUS"
        for archive in "$SHARED"/corpus/*.tar.xz; do tar -xJf "$archive" -C "$CORPUS"; done
        touch "$CORPUS/done"
    fi
}

SKIPPED=()

# needs CHECK PATH...: whether the test data has every PATH. If not, it notes that CHECK is skipped.
# Under CI, test data that is there must be whole, so that no check can go missing unseen.
needs() {
    local check=$1 path
    shift
    for path; do
        [ ! -e "$SHARED/$path" ] || continue
        if [ "${CI:-}" = true ] && [ -d "$SHARED" ]; then
            echo "$SHARED/$path is missing, and CI=true forbids skipping: $check" >&2
            exit 1
        fi
        SKIPPED+=("$check (no $SHARED/$path)")
        echo "SKIPPED ${SKIPPED[-1]}"
        return 1
    done
}

# The last lines of a run that nothing stopped.
passed() {
    if [ ${#SKIPPED[@]} -eq 0 ]; then
        step passed
    else
        step "passed, with ${#SKIPPED[@]} skipped for lack of test data; see docs/contributing.md"
        printf 'SKIPPED %s\n' "${SKIPPED[@]}"
    fi
}
