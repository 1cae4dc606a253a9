#!/bin/sh
# Usage: embed.sh 'TEMPLATE...' 'ASSET...'
# Prints the C file that defines what files.h declares.
# shellcheck disable=SC2086 # each argument is a list of words
set -eu

list() {
    echo "const bl_web_file $1[] = {"
    for file in $2; do
        echo "{\"${file##*/}\", {"
        od -An -v -to1 "$file" | sed 's/ /\\/g; s/.*/"&"/'
        echo ", $(wc -c <"$file")}},"
    done
    echo '{NULL}};'
}

echo '#include "web/files.h"'
list bl_web_templates "$1"
list bl_web_assets "$2"
echo "const char bl_web_assets_version[] = \"$(cat $2 | sha256sum | cut -c1-12)\";"
