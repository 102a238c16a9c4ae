#!/bin/sh
# Installs dotnet-docs for the current user. The packaging script fills in the next two lines.
version='@VERSION@'
downloads='@DOWNLOADS@'

set -eu

usage() {
    cat <<END
Usage: sh install.sh [--from FOLDER|URL] [--to FOLDER]

Installs dotnet-docs $version and dotnet-docs-eval.

  --from  Where the archive and SHA256SUMS are [default: beside this script, or else the release]
  --to    Where the programs go [default: ~/.local/bin]
END
}

fail() {
    printf 'error: %s\n' "$1" >&2
    exit "${2:-1}"
}

has() {
    command -v "$1" >/dev/null 2>&1
}

target() {
    case $(uname -m) in
    x86_64 | amd64) processor=x86_64 ;;
    aarch64 | arm64) processor=aarch64 ;;
    *) fail "there is no build for $(uname -m); build from source with cargo" ;;
    esac
    case $(uname -s) in
    Linux) echo "$processor-unknown-linux-gnu" ;;
    Darwin) echo "$processor-apple-darwin" ;;
    *) fail "there is no build for $(uname -s); on Windows, use install.ps1" ;;
    esac
}

get() {
    case $from in
    http://* | https://*)
        if has curl; then
            curl --fail --silent --show-error --location --proto-redir =https --output "$work/$1" "$from/$1"
        elif has wget; then
            wget -q -O "$work/$1" "$from/$1"
        else
            fail "a download needs curl or wget"
        fi
        ;;
    *) cp -- "$from/$1" "$work/$1" ;;
    esac || fail "cannot get $from/$1"
}

verify() {
    expected=$(awk -v name="$1" '$2 == name { print $1 }' "$work/SHA256SUMS")
    [ -n "$expected" ] || fail "SHA256SUMS has no checksum for $1"
    if has sha256sum; then
        actual=$(sha256sum <"$work/$1")
    elif has shasum; then
        actual=$(shasum -a 256 <"$work/$1")
    else
        fail "the checksum needs sha256sum or shasum"
    fi
    [ "${actual%% *}" = "$expected" ] || fail "$1 does not match its checksum, so nothing was installed"
}

# Renaming lets a server that is running keep its old file.
place() {
    cp "$1" "$to/.$2.new"
    chmod 755 "$to/.$2.new"
    mv -f "$to/.$2.new" "$to/$2"
}

advise() {
    case ":$PATH:" in *":$to:"*) return ;; esac
    printf '\n%s is not on your PATH. ' "$to"
    case ${SHELL:-} in
    */fish)
        printf 'Run:\n\n    fish_add_path "%s"\n' "$to"
        return
        ;;
    */zsh) profile=.zshrc ;;
    */bash) if [ "$(uname -s)" = Darwin ]; then profile=.bash_profile; else profile=.bashrc; fi ;;
    *) profile=.profile ;;
    esac
    printf 'Add this line to ~/%s, and open a new terminal:\n\n    %s\n' "$profile" "export PATH=\"$to:\$PATH\""
}

# Nothing runs until the last line, so a download that was cut short does nothing.
main() {
    from='' to=''
    while [ $# -gt 0 ]; do
        case $1 in
        --from | --to)
            [ -n "${2:-}" ] || fail "$1 needs a value" 2
            if [ "$1" = --from ]; then from=${2%/}; else to=$2; fi
            shift 2
            ;;
        -h | --help)
            usage
            return
            ;;
        *) fail "unknown argument $1; see --help" 2 ;;
        esac
    done
    name=dotnet-docs-mcp-$version-$(target)
    if [ -z "$from" ] && [ -f "$0" ] && [ -f "$(dirname -- "$0")/$name.tar.gz" ]; then
        from=$(dirname -- "$0")
    fi
    from=${from:-$downloads}
    [ -n "$from" ] || fail "say where $name.tar.gz is, with --from FOLDER|URL" 2

    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    trap 'exit 1' HUP INT TERM
    get SHA256SUMS
    get "$name.tar.gz"
    verify "$name.tar.gz"
    tar -xzf "$work/$name.tar.gz" -C "$work"

    to=${to:-$HOME/.local/bin}
    mkdir -p -- "$to"
    to=$(CDPATH='' cd -- "$to" && pwd)
    place "$work/$name/dotnet-docs" dotnet-docs
    # Under its own name, the shell's `eval` would hide it.
    place "$work/$name/eval" dotnet-docs-eval
    installed=$("$to/dotnet-docs" --version) || fail "$to/dotnet-docs does not run on this system; build from source with cargo"
    printf 'Installed %s in %s.\n' "$installed" "$to"
    advise
    printf '\nThen connect an assistant, for example:\n\n    dotnet-docs setup vscode\n'
}

main "$@"
