package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

const ownIntro = `Usage: hotsum [OPTION]... [FILE]...
  or:  hotsum [OPTION]... --audit LIST [DIR]...
  or:  hotsum [OPTION]... --update LIST [DIR]...
Print or check checksums and S3 ETags, many files at a time.
With no FILE, or when FILE is -, read standard input.

  -a, --algorithm NAME   blake2b (the default), md5, sha1, sha224, sha256,
                         sha384, sha512, blake2s, blake2bp or blake2sp; several,
                         as in md5,sha256, give a tagged line each
  -r, --recursive        hash the regular files under each directory, or under .
      --exclude GLOB     in directories, pass over what matches; repeatable
  -L, --follow           in directories, follow symbolic links
      --files0-from FILE take the operands from FILE, each ended by NUL
  -j, --threads N        hash on N threads (default: one for each core)
      --no-progress      show no progress line on a terminal
`

const gnuIntro = `Usage: %[1]s [OPTION]... [FILE]...
Print or check %[2]v checksums. This is hotsum, standing in for GNU %[1]s.
With no FILE, or when FILE is -, read standard input.

`

const lengthHelp = `  -l, --length BITS      length of a BLAKE2 digest, a multiple of 8
`

const commonHelp = `      --help             show this help
      --version          show the version and the kernels in use

Output:
      --tag              write "ALGORITHM (FILE) = DIGEST"
  -b, --binary           write "DIGEST *FILE"
  -t, --text             write "DIGEST  FILE" (the default)
  -z, --zero             end lines with NUL, and do not escape names

Checking:
  -c, --check            verify the files that each FILE lists
      --ignore-missing   pass over listed files that do not exist
      --quiet            print failures only
      --status           print no verdicts: the exit status tells
      --strict           fail if a line is improperly formatted
  -w, --warn             report every improperly formatted line
`

const ownHelp = `      --audit LIST       verify LIST, and name each file that was ADDED under
                         the DIRs (or .), is MISSING, has CHANGED or has MOVED
      --update LIST      audit LIST, add the new files and follow the moves;
                         create LIST if there is none
      --accept KINDS     with --update, also record what has changed, drop what
                         is missing, or both: changed,missing

S3:
      --etag PARTSIZE    print the ETag for parts of PARTSIZE, such as 8MiB
      --etag-threshold SIZE
                         the size from which the uploader uses parts
      --check-etag ETAG  verify FILE, trying the usual part sizes unless --etag
                         gives one

BLAKE2 parameters, to be given again when checking:
      --key-file FILE    use the bytes of FILE as the key
      --salt TEXT        or --salt-hex DIGITS
      --personal TEXT    or --personal-hex DIGITS

Examples:
  hotsum --update B2SUMS photos      record a tree, or add what is new in it
  hotsum --audit B2SUMS photos       list what differs in it now
  hotsum -c SHA256SUMS               verify the listed files, and no others
  hotsum -a md5 *.iso > MD5SUMS      write a file that md5sum -c accepts
  hotsum -a blake2bp disk.img        hash one large file in vector lanes
  hotsum --etag 8MiB backup.tar      compute what S3 will report
  hotsum --check-etag 92f3a08aa3b1d7eb318ab9c2fc4a6ec3-2 backup.tar

Linked as md5sum, sha1sum, sha224sum, sha256sum, sha384sum, sha512sum or b2sum,
hotsum stands in for that GNU program.
`

const gnuExamples = `
Examples:
  %[1]s *.iso > SUMS
  %[1]s -c --quiet SUMS

`

const closingHelp = `MD5 and SHA-1 detect accidents only: they are broken for security.
The exit status is 0 if all went well, and otherwise 1.
`

func helpText(gnu algo.Algorithm) string {
	switch {
	case gnu == 0:
		return ownIntro + lengthHelp + commonHelp + ownHelp + closingHelp
	case gnu.Adjustable():
		return fmt.Sprintf(gnuIntro+lengthHelp+commonHelp+gnuExamples+closingHelp, gnu.Program(), gnu)
	}
	return fmt.Sprintf(gnuIntro+commonHelp+gnuExamples+closingHelp, gnu.Program(), gnu)
}

func versionText(program string) string {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	if program != "hotsum" {
		program += " (hotsum)"
	}
	return fmt.Sprintf("%s %s\nbuilt with %s for %s/%s\nkernels: %s\n",
		program, version, runtime.Version(), runtime.GOOS, runtime.GOARCH, algo.Kernels())
}
