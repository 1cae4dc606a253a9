#!/bin/sh
# Usage: embed.sh 'TEMPLATE...' 'ASSET...'
# Prints the C file that defines what files.h declares.
# shellcheck disable=SC2086 # each argument is a list of words
set -eu

unindented() {
    sed 's/^ *//' "$1"
}

# list NAME 'FILE...' READER
list() {
    echo "const bl_web_file $1[] = {"
    for file in $2; do
        echo "{\"${file##*/}\", {"
        $3 "$file" | od -An -v -to1 | sed 's/ /\\/g; s/.*/"&"/'
        echo ", $($3 "$file" | wc -c)}},"
    done
    echo '{NULL}};'
}

echo '#include "web/files.h"'
list bl_web_templates "$1" unindented
list bl_web_assets "$2" cat
echo "const char bl_web_assets_version[] = \"$(cat $2 | sha256sum | cut -c1-12)\";"
