// Gen writes every generated file of the library: portable Go, amd64 and
// arm64 kernels. Run it from the root of the repository:
//
//	go run ./dev/gen
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/aesgen"
	"github.com/hotpath/hotpath/dev/gen/blake2gen"
	"github.com/hotpath/hotpath/dev/gen/dispatch"
	"github.com/hotpath/hotpath/dev/gen/emit"
	"github.com/hotpath/hotpath/dev/gen/md5gen"
	"github.com/hotpath/hotpath/dev/gen/sha1gen"
	"github.com/hotpath/hotpath/dev/gen/sha2gen"
)

// generate returns all generated files. Root is where it finds the
// hand-written sources that some of them derive from.
func generate(root string) ([]emit.File, error) {
	md5, md5Files := md5gen.Generate()
	sha2, sha2Files := sha2gen.Generate()
	blake2, blake2Files := blake2gen.Generate()
	derived, err := derive(root)
	files := slices.Concat(md5Files, sha1gen.Files(), sha2Files, blake2Files, aesgen.Files(), derived)
	hashes := slices.Concat([]*dispatch.Hash{md5}, sha2, blake2)
	for _, h := range hashes {
		files = append(files, h.Files()...)
	}
	return append(files, dispatch.Shapes(hashes)), err
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("gen: ")
	root := flag.String("root", ".", "the root of the repository")
	flag.Parse()
	if _, err := os.Stat(filepath.Join(*root, "go.work")); err != nil {
		log.Fatalf("%s is not the root of the repository: run there, or pass -root", *root)
	}
	files, err := generate(*root)
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(*root, f.Path), f.Data, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}
