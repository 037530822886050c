package hashes

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// A question asks testdata/oracle.py for one digest.
type question struct {
	Variant string
	params
	Message  []byte
	SubkeyID uint64
}

func (q question) String() string {
	return fmt.Sprintf("%d bytes, size %d, key %x, salt %x, personal %x, tree %+v", len(q.Message), q.Size, q.Key, q.Salt, q.Personal, q.Tree)
}

// ask returns the answers of the oracle's function of that name.
func ask(t *testing.T, method string, questions []question) (answers [][]byte) {
	t.Helper()
	if exec.Command("python3", "-c", "import ctypes, sys; assert sys.version_info >= (3, 9)").Run() != nil {
		lacking(t, "python3, 3.9 or later with ctypes,")
	}
	var stderr strings.Builder
	cmd := exec.Command("python3", "testdata/oracle.py", method)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(questions))), &stderr
	cmd.Env = append(cmd.Environ(), "OMP_WAIT_POLICY=passive") // libb2's threads would spin on a small machine
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() == 3 {
		lacking(t, stderr.String())
	}
	if err == nil {
		err = json.Unmarshal(out, &answers)
	}
	if err != nil || len(answers) != len(questions) {
		t.Fatalf("oracle: %d answers to %d questions: %v\n%s", len(answers), len(questions), err, &stderr)
	}
	return answers
}

// upTo returns a number from 0 to limit, and one of those two half the time.
func upTo(r kerneltest.Rand, limit int) int {
	return [...]int{0, limit, r.IntN(limit + 1), r.IntN(limit + 1)}[r.IntN(4)]
}

func (v variant) randomQuestion(r kerneltest.Rand, messageLength int) question {
	return question{Variant: v.name, Message: r.Bytes(messageLength), params: params{
		Size: 1 + upTo(r, v.size-1), Key: r.Bytes(upTo(r, v.size)),
		Salt: r.Bytes(upTo(r, v.size/4)), Personal: r.Bytes(upTo(r, v.size/4)),
	}}
}

func (v variant) randomTree(r kerneltest.Rand) *blake2b.Tree {
	return &blake2b.Tree{
		Fanout: uint8(upTo(r, 255)), MaxDepth: uint8(1 + upTo(r, 254)),
		LeafSize: r.Uint32() >> upTo(r, 32), NodeOffset: r.Uint64() >> (64 - upTo(r, v.offsetBits)),
		NodeDepth: uint8(upTo(r, 255)), InnerSize: uint8(upTo(r, v.size)), LastNode: r.IntN(2) == 0,
	}
}

// checkStreaming hashes q's message in pieces, and again whole after Reset.
func checkStreaming(t *testing.T, r kerneltest.Rand, h hash.Hash, q question, want []byte) {
	t.Helper()
	writeInPieces(r, h, q.Message)
	same(t, h.Sum(nil), want, "in pieces: %v", q)
	h.Reset()
	must(h.Write(q.Message))
	same(t, h.Sum(nil), want, "after Reset: %v", q)
}

func TestParametersAgainstHashlib(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant) {
		r := kerneltest.NewRand(2)
		questions := make([]question, 1500)
		for i := range questions {
			if questions[i] = v.randomQuestion(r, r.Length(12, v.blockSize)); i%4 != 0 {
				questions[i].Tree = v.randomTree(r)
			}
		}
		answers := ask(t, "by_hashlib", questions)
		onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
			var batch []hash.Hash
			var rests [][]byte
			for i, q := range questions {
				checkStreaming(t, r, v.digest(q.params), q, answers[i])

				d, cut := v.digest(q.params), upTo(r, len(q.Message))
				must(d.Write(q.Message[:cut]))
				if len(q.Key) == 0 {
					d = unmarshal(v.digest(params{Salt: []byte("replaced")}), must(marshal(d))).(digest)
					checkAfterReset := must(d.Clone())
					checkAfterReset.Reset()
					checkStreaming(t, r, checkAfterReset, q, answers[i])
				}
				rest := q.Message[cut:]
				same(t, d.SumMany(nil, [][]byte{rest, rest, rest, rest, rest}), bytes.Repeat(answers[i], 5), "SumMany after %d: %v", cut, q)
				batch, rests = append(batch, d), append(rests, rest)
			}
			v.writeMany(batch, rests)
			for i, d := range batch {
				same(t, d.Sum(nil), answers[i], "WriteMany: %v", questions[i])
			}
		})
	})
}

// parallelLengths has the lengths around every block's end in the first three
// stripes, and long ones around multiples of a stripe.
func parallelLengths(r kerneltest.Rand, blockSize int) []int {
	const stripe = 512
	lengths := []int{0, 0, 0, 0, 1<<20 + 77}
	for n := blockSize; n <= 3*stripe; n += blockSize {
		lengths = append(lengths, n-1, n, n+1)
	}
	for range 30 {
		lengths = append(lengths, stripe<<r.IntN(10)+r.IntN(2*stripe/blockSize)*blockSize+r.IntN(3)-1)
	}
	return lengths
}

func checkParallel(t *testing.T, method string, restrict func(variant, *params)) {
	eachVariant(t, func(t *testing.T, v variant) {
		r := kerneltest.NewRand(3)
		var questions []question
		for _, n := range parallelLengths(r, v.blockSize) {
			for range 2 {
				q := v.randomQuestion(r, n)
				restrict(v, &q.params)
				questions = append(questions, q)
			}
		}
		answers := ask(t, method, questions)
		onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
			for i, q := range questions {
				checkStreaming(t, r, v.parallel(q.params), q, answers[i])
			}
		})
	})
}

func TestParallelAgainstLibb2(t *testing.T) {
	checkParallel(t, "parallel_by_libb2", func(_ variant, p *params) { p.Salt, p.Personal = nil, nil })
}

func TestSaltedParallelAgainstHashlib(t *testing.T) {
	checkParallel(t, "parallel_by_hashlib", func(v variant, p *params) { p.Size, p.Key = v.size, nil })
}

func TestSaltedXOFAgainstLibb2(t *testing.T) {
	eachVariant(t, func(t *testing.T, v variant) {
		r := kerneltest.NewRand(4)
		questions := make([]question, 150)
		for i := range questions {
			questions[i] = v.randomQuestion(r, r.Length(9, v.blockSize))
			questions[i].Size = 1 + r.Length(13, v.size)
		}
		answers := ask(t, "xof_by_libb2", questions)
		onEachBackend(t, func(t *testing.T, r kerneltest.Rand) {
			for i, q := range questions {
				x := v.extendable(params{Key: q.Key, Salt: q.Salt, Personal: q.Personal}, uint32(q.Size))
				writeInPieces(r, x, q.Message)
				same(t, must(io.ReadAll(x)), answers[i], "%v", q)
			}
		})
	})
}

func TestKDFAgainstLibsodium(t *testing.T) {
	r := kerneltest.NewRand(5)
	questions := make([]question, 200)
	for i := range questions {
		questions[i] = question{SubkeyID: r.Uint64() >> upTo(r, 64), params: params{Size: 16 + upTo(r, 48), Key: r.Bytes(32), Personal: r.Bytes(8)}}
	}
	answers := ask(t, "kdf_by_libsodium", questions)
	onEachBackend(t, func(t *testing.T, _ kerneltest.Rand) {
		for i, q := range questions {
			q.Salt = binary.LittleEndian.AppendUint64(nil, q.SubkeyID)
			same(t, variantB.digest(q.params).Sum(nil), answers[i], "%v", q)
		}
	})
}
