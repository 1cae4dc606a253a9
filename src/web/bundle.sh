#!/bin/sh
# Usage: bundle.sh MODULE
# Prints one module that holds MODULE and, before it, all that it imports. So each import stands on
# one line and renames nothing, and no two modules declare the same name.
set -eu
cd "$(dirname "$1")"

in_order() {
    sed -n 's|^import .* from "\./\(.*\)";$|\1|p' "$1" | while read -r name; do
        in_order "$name"
    done
    echo "$1"
}

in_order "${1##*/}" | awk '!seen[$0]++' | xargs sed '/^import /d'
