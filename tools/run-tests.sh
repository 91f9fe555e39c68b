#!/bin/sh
# Runs Criterion programs, one after another, and adds up their results.
# Usage: run-tests.sh [--strict] LABEL PROGRAM...     With --strict, a skipped test is a failure.
set -u

strict=
if [ "${1-}" = --strict ]; then
    strict=yes
    shift
fi
if [ $# -lt 2 ]; then
    echo "Usage: $0 [--strict] LABEL PROGRAM..." >&2
    exit 2
fi
label=$1
shift

# A test that runs make must get neither the calling make's options nor its job server.
unset MAKEFLAGS MFLAGS MAKELEVEL MAKEOVERRIDES

passed=0 failed=0 skipped=0
for program; do
    report=$program.tap
    : >"$report"
    "$program" --tap="$report" >"$program.log" 2>&1 </dev/null
    status=$?
    skips=$(grep -c '^ok .*# SKIP' "$report")
    passes=$(($(grep -c '^ok ' "$report") - skips))
    failures=$(grep -c '^not ok ' "$report")
    # A program that dies, or holds no test, reports nothing.
    if [ "$failures" -eq 0 ] && { [ "$status" -ne 0 ] || [ $((passes + skips)) -eq 0 ]; }; then
        failures=1
        echo "$program ended with status $status after $passes tests." >>"$program.log"
    fi
    printf '%-56s %3d passed, %d failed, %d skipped\n' "${program#*/tests/}" \
        "$passes" "$failures" "$skips"
    [ "$failures" -eq 0 ] || cat "$program.log"
    sed -n 's/^ok - \(.*\) # SKIP */    skipped \1: /p' "$report"
    passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + skips))
done

echo "$label: $passed passed, $failed failed, $skipped skipped"
if [ -n "$strict" ] && [ "$skipped" -gt 0 ]; then
    echo "STRICT=1 allows no skipped test: supply what each one says that it lacks." >&2
    exit 1
fi
[ "$failed" -eq 0 ]
