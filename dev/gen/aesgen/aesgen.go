// Package aesgen generates the kernels of package aescbc.
//
// Every kernel serves all three key sizes. On amd64, where kernels are long,
// it branches around the rounds that shorter keys lack; on arm64 it holds a
// copy of its loop for each size.
package aesgen

import (
	"fmt"
	"slices"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

const (
	blockSize = 16
	cacheLine = 64

	// sharedRounds is how many rounds every key size has before its last.
	sharedRounds = 9

	// maxSpan bounds the bytes of each job that one call of a lane kernel
	// covers. It is the size of the sink, which idle lanes read and write.
	maxSpan = 4096
)

// The layout of aescbc's types, which the generated layout.go asserts.
const (
	sliceLen, sliceCap = 8, 16

	streamRounds = 8
	streamIV     = 16
	streamKeys   = streamIV + blockSize
	streamSize   = streamKeys + 15*blockSize

	jobEncrypter = 0
	jobDst       = 8
	jobSrc       = 32
	jobLen       = 40
	jobSize      = 56

	messageKey            = 0
	messageDst            = 8
	messageNonce          = 32
	messageSrc            = 56
	messageAdditionalData = 80
	messageSize           = 120

	frontKey    = 0
	frontNonce  = 8
	frontSrc    = 16
	frontDst    = 24
	frontFields = 32 // their size
)

// A lane kernel keeps a table in its frame, with one entry for each lane.
// The fields are two pairs of neighbours in a Job.
const (
	laneStream = 0
	laneDst    = 8
	laneSrc    = 16
	laneEnd    = 24 // the offset at which the lane falls idle
	laneSize   = 32
)

var bytePositions = []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

// roundKey returns the offset of round key r in a stream.
func roundKey(r int) int { return streamKeys + r*blockSize }

// roundConstants returns the key schedule's constants, each in all four words of a vector.
func roundConstants() []uint32 {
	var words []uint32
	for c := uint32(1); len(words) < 4*10; c = c<<1 ^ c>>7*0x11b {
		words = append(words, c, c, c, c)
	}
	return words
}

// spreadWord returns the byte shuffle that copies one word of a vector to all
// four, rotated by the given number of bytes.
func spreadWord(word, rotation int) []uint32 {
	var indices uint32
	for i := range 4 {
		indices |= uint32(4*word+(i+rotation)%4) << (8 * i)
	}
	return []uint32{indices, indices, indices, indices}
}

var (
	expandKeyFunc = emit.Func{
		Name:      "expandKey",
		Signature: "func(s *stream, key []byte)",
		Doc:       "sets the round keys of s for encryption. Key has 16, 24 or 32 bytes.",
	}
	invertKeyFunc = emit.Func{
		Name:      "invertKey",
		Signature: "func(s *stream, rounds int)",
		Doc:       "turns the round keys of s into those for decryption, keeping their order.",
	}
	prefetchFunc = emit.Func{
		Name:      "prefetchJobs",
		Signature: "func(jobs *Job, order []uint8)",
		Doc:       "asks for the keys and first bytes of the jobs that order lists, at least one.",
	}
	prefetchMessagesFunc = emit.Func{
		Name:      "prefetchMessages",
		Signature: "func(msgs *Message, order []uint8, keyOffset int)",
		Doc:       "asks for the first bytes of the messages that order lists, at least\none, and for their keys from keyOffset on.",
	}
)

func streamFunc(name, verb string) emit.Func {
	return emit.Func{
		Name:      name,
		Signature: "func(s *stream, rounds int, iv *[16]byte, dst *byte, src *byte, n int)",
		Doc:       verb + " n bytes, a positive number of blocks, with the keys of s, and updates iv.",
	}
}

func lanesFunc(lanes int, suffix string) emit.Func {
	return emit.Func{
		Name:      fmt.Sprintf("encrypt%d%s", lanes, suffix),
		Signature: "func(jobs *Job, order []uint8, ivs *laneIVs, rounds int, from int, to int)",
		Doc:       fmt.Sprintf("is encryptLanes for 1 to %d jobs.", lanes),
	}
}

// Files returns the generated files of package aescbc.
func Files() []emit.File {
	return slices.Concat(amd64Files(), arm64Files(), []emit.File{layoutFile()})
}

func layoutFile() emit.File {
	var g emit.Go
	g.Line("//go:build (amd64 || arm64) && !purego\n\npackage aescbc\n\nimport \"unsafe\"\n")
	g.Line("// maxSpan is the most bytes of each job that one call of a lane kernel may cover.")
	g.Line("const maxSpan = %d\n", maxSpan)
	g.Line("// The kernels assume this layout. If it changes, an index below is out of range.")
	g.Line("var _ = [...]struct{}{")
	for _, fact := range []struct {
		expression string
		value      int
	}{
		{"Offsetof(Encrypter{}.s)", 0},
		{"Offsetof(AEAD{}.enc)", 0},
		{"Offsetof(stream{}.rounds)", streamRounds},
		{"Offsetof(stream{}.iv)", streamIV},
		{"Offsetof(stream{}.keys)", streamKeys},
		{"Sizeof(stream{})", streamSize},
		{"Offsetof(Job{}.E)", jobEncrypter},
		{"Offsetof(Job{}.Dst)", jobDst},
		{"Offsetof(Job{}.Src)", jobSrc},
		{"Sizeof(Job{})", jobSize},
		{"Offsetof(Message{}.Key)", messageKey},
		{"Offsetof(Message{}.Dst)", messageDst},
		{"Offsetof(Message{}.Nonce)", messageNonce},
		{"Offsetof(Message{}.Src)", messageSrc},
		{"Offsetof(Message{}.AdditionalData)", messageAdditionalData},
		{"Sizeof(Message{})", messageSize},
		{"Offsetof(front{}.key)", frontKey},
		{"Offsetof(front{}.nonce)", frontNonce},
		{"Offsetof(front{}.src)", frontSrc},
		{"Offsetof(front{}.dst)", frontDst},
		{"Sizeof(front{})", frontFields},
	} {
		g.Line("[1]struct{}{}[unsafe.%s-%d],", fact.expression, fact.value)
	}
	g.Line("}")
	return g.File("aescbc/layout.go")
}
