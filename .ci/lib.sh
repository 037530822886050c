# Shared by the scripts in this directory, which run at the root of the repository.

library=(./md5 ./sha1 ./sha256 ./sha512 ./blake2b ./blake2s ./aescbc ./bytebuf ./spidev)
next_go=go1.27.3

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# step NAME COMMAND... runs a command under a heading, and says how long it took.
step() {
	local name=$1 start=$SECONDS
	shift
	echo "== $name"
	"$@"
	echo "== $name: passed in $((SECONDS - start)) s"
}

# native_backends prints the backends that this processor ought to get, going by
# the kernel's list of its features and not by our own detection.
native_backends() {
	local hash aes=stdlib
	has() { grep -qw "$1" /proc/cpuinfo; }
	if [[ $(go env GOARCH) == arm64 ]]; then
		hash=neon
		if has sha2; then hash+=+sha2; fi
		if has sha512; then hash+=+sha512; fi
		if has aes; then aes=armv8; fi
	else
		hash=amd64
		if has avx2 && has bmi2; then hash=avx2; fi
		if has avx512vl; then hash=avx512; fi
		if has sha_ni && has avx; then hash+=+sha; fi
		if has aes; then aes=aesni; fi
		if has vaes; then aes=vaes; fi
		if has vaes && has avx512vl; then aes=vaes512; fi
	fi
	echo "$hash,$aes"
}
