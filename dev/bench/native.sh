#!/usr/bin/env bash
# Builds the benchmark with its C and Rust peers, and runs it.
#
#   dev/bench/native.sh [FLAG...] [SUITE...]   the benchmark's own arguments
#   dev/bench/native.sh -o FILE                only build, into FILE
#
# As root on Debian or Ubuntu it installs the C libraries; otherwise it names those that are missing.
set -euo pipefail
bench=$(cd "$(dirname "$0")" && pwd)

fail() {
	echo "native.sh: $*" >&2
	exit 1
}

command -v cargo >/dev/null || fail "cargo is missing: install Rust"

# Each header, with the Debian package that has it.
needs=(stddef.h:gcc stdio.h:libc6-dev openssl/evp.h:libssl-dev gcrypt.h:libgcrypt20-dev sodium.h:libsodium-dev blake2.h:libb2-dev)
if [[ $(go env GOARCH) == amd64 ]]; then
	needs+=(intel-ipsec-mb.h:libipsec-mb-dev)
fi
missing=()
for need in "${needs[@]}"; do
	echo "#include <${need%:*}>" | ${CC:-gcc} -E - &>/dev/null || missing+=("${need#*:}")
done
if ((${#missing[@]})); then
	if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
		fail "libraries are missing; on Debian: sudo apt-get install ${missing[*]}"
	fi
	apt-get update -qq >&2
	apt-get install -qq --no-install-recommends "${missing[@]}" >&2
fi

# Tuned for this processor, the crates gain instructions that they do not ask for themselves.
# The automatic vectoriser is off because it slows their scalar code.
RUSTFLAGS=${RUSTFLAGS--C target-cpu=native -C no-vectorize-slp} cargo build --quiet --release --locked \
	--manifest-path "$bench/native/rust/Cargo.toml" --target-dir "$bench/native/rust/target"

binary=$bench/native/rust/target/bench
if [[ ${1-} == -o ]]; then
	binary=$(realpath "${2:?-o needs a file}")
fi
rm -f "$binary" # go would not link again for a changed Rust library
CGO_ENABLED=1 go build -C "$bench" -tags native -o "$binary" .
[[ ${1-} == -o ]] || exec "$binary" "$@"
