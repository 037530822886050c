#!/usr/bin/env bash
# Measures all that the documents show, and saves it in this processor's results
# file. It takes about four minutes, on a machine that does nothing else.
#
#   dev/bench/record.sh [SUITE...]   only those suites
#   go run ./dev/bench/figures       then brings the documents up to date
set -euo pipefail
cd "$(dirname "$0")"
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT

suites=("$@")
if (($# == 0)); then
	suites=(dropin hashes parts few cbc aead counts purego bytebuf spidev pause gateway store hotsum)
	if grep -qsw avx512f /proc/cpuinfo; then
		suites+=(avx2)
	fi
fi

./native.sh -o "$bin/bench"
for suite in "${suites[@]}"; do
	case $suite in
	avx2) GODEBUG=cpu.avx512f=off "$bin/bench" -save -time 200ms avx2 ;;
	purego) go run -tags purego . -save -time 200ms purego ;;
	counts) "$bin/bench" -save -time 80ms counts ;;
	dropin | few | bytebuf | spidev) "$bin/bench" -save -time 200ms "$suite" ;;
	*) "$bin/bench" -save -time 400ms "$suite" ;;
	esac
	echo "record.sh: $suite is saved, after $SECONDS s" >&2
done
