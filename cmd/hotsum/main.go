// Hotsum prints and checks MD5 and BLAKE2 checksums and S3 ETags, hashing many
// files at once in vector lanes on every core.
//
//	hotsum -r photos > B2SUMS
//	hotsum -c B2SUMS
//	hotsum --etag 8MiB backup.tar
//
// Linked as md5sum or b2sum, it stands in for that GNU program. Run
// hotsum --help for the options; docs/hotsum.md is the manual.
package main

import (
	"os"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/cli"
)

func main() {
	os.Exit(cli.Run(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
