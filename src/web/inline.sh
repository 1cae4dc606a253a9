#!/bin/sh
# Usage: inline.sh PAGE
# Prints the page with its style sheet and its module inside it, and their hashes in its
# Content-Security-Policy. The module's imports come first, each once.
set -eu
cd "$(dirname "$1")"
page=${1##*/}

# A module's name, after those of all that it imports.
modules() {
    sed -n 's|^import .* from "\./\(.*\)";$|\1|p' "assets/$1" | while read -r name; do
        modules "$name"
    done
    echo "$1"
}

hash() {
    printf %s "$1" | sha256sum | cut -c1-64 | tr a-f A-F | basenc --base16 -d | base64
}

style=$(cat "$(sed -n 's|^<link rel="stylesheet" href="\(.*\)">$|\1|p' "$page")")
script=$(modules "$(sed -n 's|^<script .* src="assets/\(.*\)"></script>$|\1|p' "$page")" |
    awk '!seen[$0]++' | while read -r name; do sed '/^import /d' "assets/$name"; done)

sed "s|STYLE_HASH|$(hash "$style")|; s|SCRIPT_HASH|$(hash "$script")|" "$page" |
    while IFS= read -r line; do
        case $line in
        '<link rel="stylesheet" '*) printf '<style>%s</style>\n' "$style" ;;
        '<script '*) printf '<script type="module">%s</script>\n' "$script" ;;
        *) printf '%s\n' "$line" ;;
        esac
    done
