// Sha2 prints the size of each SHA-2 digest that package crypto can make, and panics if one is missing.
package main

import (
	"crypto"
	"fmt"

	_ "github.com/hotpath/hotpath/sha256"
	_ "github.com/hotpath/hotpath/sha512"
)

func main() {
	for _, id := range []crypto.Hash{crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512, crypto.SHA512_224, crypto.SHA512_256} {
		fmt.Print(len(id.New().Sum(nil)), " ")
	}
}
