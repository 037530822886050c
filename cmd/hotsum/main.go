// Hotsum prints and checks MD5, SHA-1, SHA-2 and BLAKE2 checksums and S3 ETags,
// hashing many files at once in vector lanes on every core.
//
//	hotsum --update B2SUMS photos
//	hotsum --audit B2SUMS photos
//	hotsum -c SHA256SUMS
//	hotsum --etag 8MiB backup.tar
//
// Linked as md5sum, sha256sum or one of their kin, it stands in for that GNU program. Run
// hotsum --help for the options; docs/hotsum.md is the manual.
package main

import (
	"os"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
