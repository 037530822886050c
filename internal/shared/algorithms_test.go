package shared_test

import (
	stdmd5 "crypto/md5"
	stdsha1 "crypto/sha1"
	stdsha256 "crypto/sha256"
	stdsha512 "crypto/sha512"
	"hash"
	"slices"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/blake2s"
	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/lanes"
	"github.com/hotpath/hotpath/internal/shared"
	"github.com/hotpath/hotpath/md5"
	"github.com/hotpath/hotpath/sha1"
	"github.com/hotpath/hotpath/sha256"
	"github.com/hotpath/hotpath/sha512"
)

// An algorithm is a shared hash, and the plain one that it must agree with: the
// standard library's where there is one.
type algorithm struct {
	name          string
	shared, plain func() hash.Hash
}

var key = []byte("a key that must stay unprinted")

var algorithms = []algorithm{
	{"md5", md5.NewShared, stdmd5.New},
	{"sha1", sha1.NewShared, stdsha1.New},
	{"sha256", sha256.NewShared, stdsha256.New},
	{"sha512", sha512.NewShared, stdsha512.New},
	{"md5-in-pairs", withLanes(2, md5.WriteMany), stdmd5.New},
	blake2bWith("blake2b", blake2b.Params{}),
	blake2bWith("blake2b-keyed", blake2b.Params{Size: 20, Key: key}),
	blake2sWith("blake2s-salted", blake2s.Params{Salt: []byte("salt")}),
	blake2sWith("blake2s-keyed", blake2s.Params{Key: key}),
}

// thatShare returns the algorithms that have lanes to share on this backend.
func thatShare() []algorithm {
	return slices.DeleteFunc(slices.Clone(algorithms), func(a algorithm) bool { return !shared.Share(a.shared()) })
}

type shape lanes.Shape

func (s shape) Shape() lanes.Shape { return lanes.Shape(s) }

type md5Stream = shared.Stream[md5.Digest, *md5.Digest]

// newGroup returns MD5 in a group of its own, which shares on any processor.
func newGroup(s shape, writeMany func([]*md5.Digest, [][]byte)) *shared.Group[md5.Digest, *md5.Digest] {
	return &shared.Group[md5.Digest, *md5.Digest]{Lanes: s, WriteMany: writeMany, Allocate: func() (hash.Hash, *md5Stream) {
		s := new(md5Stream)
		return s, s
	}}
}

func withLanes(width int, writeMany func([]*md5.Digest, [][]byte)) func() hash.Hash {
	g := newGroup(shape{Width: width, Least: 2}, writeMany)
	return func() hash.Hash { return g.New(md5.Digest{}) }
}

func blake2bWith(name string, p blake2b.Params) algorithm {
	return algorithm{name, func() hash.Hash { return must(blake2b.NewShared(p)) }, func() hash.Hash {
		d := new(blake2b.Digest)
		return must(d, d.Init(p))
	}}
}

func blake2sWith(name string, p blake2s.Params) algorithm {
	return algorithm{name, func() hash.Hash { return must(blake2s.NewShared(p)) }, func() hash.Hash {
		d := new(blake2s.Digest)
		return must(d, d.Init(p))
	}}
}

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// pattern is what the tests cut their input from.
var pattern = kerneltest.NewRand(1).Bytes(1 << 20)
