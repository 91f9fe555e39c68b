#!/bin/sh
# Builds the walkthrough, from the repository's root. `make docs` runs it.
# Usage: build.sh DOXYGEN PAGES_TOOL OUTPUT_FOLDER [FOLDER_TO_LEAVE_OUT...]
set -eu
cd -P . # Doxygen names files by their real paths, and qualify.awk compares those with $PWD
doxygen=$1 pages=$2
export DOCS_OUTPUT="$3"
shift 3
export DOCS_EXCLUDE="$*" DOCS_INPUT=
for entry in */ *.[ch] *.cu*; do
    case " build work $* " in *" ${entry%/} "*) continue ;; esac
    case $DOCS_OUTPUT in "$entry"*) continue ;; esac
    [ ! -e "$entry" ] || DOCS_INPUT="$DOCS_INPUT ${entry%/}"
done
rm -rf "$DOCS_OUTPUT"
mkdir -p "$DOCS_OUTPUT/html" "$DOCS_OUTPUT/pages"

# shellcheck disable=SC2086
grep_sources() { grep -rH --exclude-dir=tests "$@" $DOCS_INPUT || true; }
grep_sources --include='*.[ch]' --include='*.cu*' -E '^struct \w+ \{' >"$DOCS_OUTPUT/structs"

# The first pass writes no pages. It lists what the chapters can link to, and what has no comment.
"$doxygen" - <<END
@INCLUDE             = docs/Doxyfile
GENERATE_HTML        = NO
GENERATE_TAGFILE     = "$DOCS_OUTPUT/tags.xml"
HTML_HEADER          =
SOURCE_BROWSER       = NO
INLINE_SOURCES       = NO
WARN_AS_ERROR        = NO
WARN_IF_UNDOCUMENTED = YES
WARN_LOGFILE         = "$DOCS_OUTPUT/uncommented.log"
END

# A header's functions and types are public, so each needs a comment. A field may go without.
status=0
public='(Compound [a-z_0-9]+ |Member [^@].* \((function|typedef|enumeration)\) )'
if grep -E "\.(h|cuh):[0-9]+: warning: $public" "$DOCS_OUTPUT/uncommented.log" >&2; then
    echo "docs: give each of those a /** comment */." >&2
    status=1
fi
if grep_sources --include='*.h' --include='*.cuh' -L '@file' | grep . >&2; then
    echo "docs: begin each of those headers with a /** @file */ comment." >&2
    status=1
fi

"$pages" site "$DOCS_OUTPUT" || status=1
sed "/<!-- CONTENTS -->/r $DOCS_OUTPUT/contents.html" docs/site/header.html \
    >"$DOCS_OUTPUT/header.html"
"$doxygen" - <<END || status=1
@INCLUDE = docs/Doxyfile
INPUT    += "$DOCS_OUTPUT/pages/pages.dox"
END
exit $status
