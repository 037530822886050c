package algo

import (
	"hash"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

// The algorithms, in the order in which they are tried on an untagged digest.
const (
	MD5 Algorithm = iota + 1
	SHA1
	SHA224
	SHA256
	SHA384
	BLAKE2b // before SHA512, as hotsum's default
	SHA512
	BLAKE2s
	BLAKE2bp
	BLAKE2sp
	end
)

// A row is all that hotsum knows of an algorithm.
type row struct {
	name    string   // its tag
	aliases []string // in other programs' tags, and in the names of lists
	program string   // in GNU coreutils
	size    int      // of the longest digest
	family  family

	// A row has one of the two constructors.
	fixed      func() hash.Hash
	adjustable func(size int, k Keying) (hash.Hash, error)
}

var table = [end]row{
	MD5:      {name: "MD5", program: "md5sum", size: 16, family: md5Family, fixed: md5.New},
	SHA1:     {name: "SHA1", aliases: []string{"SHA-1"}, program: "sha1sum", size: 20, family: sha1Family, fixed: sha1.New},
	SHA224:   {name: "SHA224", aliases: []string{"SHA-224", "SHA2-224"}, program: "sha224sum", size: 28, family: sha256Family, fixed: sha256.New224},
	SHA256:   {name: "SHA256", aliases: []string{"SHA-256", "SHA2-256"}, program: "sha256sum", size: 32, family: sha256Family, fixed: sha256.New},
	SHA384:   {name: "SHA384", aliases: []string{"SHA-384", "SHA2-384"}, program: "sha384sum", size: 48, family: sha512Family, fixed: sha512.New384},
	SHA512:   {name: "SHA512", aliases: []string{"SHA-512", "SHA2-512"}, program: "sha512sum", size: 64, family: sha512Family, fixed: sha512.New},
	BLAKE2b:  {name: "BLAKE2b", aliases: []string{"b2", "BLAKE2"}, program: "b2sum", size: 64, family: blake2bFamily, adjustable: newWide[blake2b.Digest]},
	BLAKE2s:  {name: "BLAKE2s", size: 32, family: blake2sFamily, adjustable: newNarrow[blake2s.Digest]},
	BLAKE2bp: {name: "BLAKE2bp", size: 64, adjustable: newWide[blake2b.Parallel]},
	BLAKE2sp: {name: "BLAKE2sp", size: 32, adjustable: newNarrow[blake2s.Parallel]},
}

// An initialiser is a pointer to a digest D that takes parameters P.
type initialiser[D, P any] interface {
	*D
	hash.Hash
	Init(P) error
}

func newWide[D any, H initialiser[D, blake2b.Params]](size int, k Keying) (hash.Hash, error) {
	h := H(new(D))
	return h, h.Init(blake2b.Params{Size: size, Key: k.Key, Salt: k.Salt, Personal: k.Personal})
}

func newNarrow[D any, H initialiser[D, blake2s.Params]](size int, k Keying) (hash.Hash, error) {
	h := H(new(D))
	return h, h.Init(blake2s.Params{Size: size, Key: k.Key, Salt: k.Salt, Personal: k.Personal})
}
