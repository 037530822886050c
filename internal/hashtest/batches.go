package hashtest

import (
	"iter"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
	"github.com/hotpath/hotpath/internal/lanes"
)

// A batch is messages, and for each the number of the stream that owns it.

// widestBatch exceeds the lanes of the widest kernel.
const widestBatch = 70

// randomBatches yields batches of every count up to and past the widest kernel, with
// lengths equal and mixed, and owners distinct, repeated in a row and scattered.
func randomBatches(blockSize int) iter.Seq2[[]int, [][]byte] {
	return func(yield func([]int, [][]byte) bool) {
		r := kerneltest.NewRand(uint64(blockSize))
		data := r.Bytes(1 << 16)
		rounds := 4
		if testing.Short() {
			rounds = 1
		}
		for n := range rounds * widestBatch {
			count, maxBits := n%widestBatch, 10
			switch n % 11 {
			case 0:
				count *= 4
			case 1:
				maxBits = 15 // more than one kernel call takes
			}
			equalLength, streams, inARow := r.Length(10, blockSize), 1+r.IntN(2*count+1), 1+r.IntN(3)
			owners, msgs := make([]int, count), make([][]byte, count)
			for i := range msgs {
				length := r.Length(maxBits, blockSize)
				if n%4 == 0 {
					length = equalLength
				}
				msgs[i] = data[r.IntN(len(data)-length):][:length]
				owners[i] = i / inARow
				if n%3 == 0 {
					owners[i] = r.IntN(streams)
				}
			}
			if !yield(owners, msgs) {
				return
			}
		}
	}
}

// guardedBatches yields batches of every count, so with every number of idle
// lanes, whose messages all start or end at an inaccessible page.
func guardedBatches(t *testing.T, blockSize int) iter.Seq2[[]int, [][]byte] {
	return func(yield func([]int, [][]byte) bool) {
		r := kerneltest.NewRand(uint64(blockSize))
		mem := kerneltest.Guarded(t, 1)
		copy(mem, r.Bytes(len(mem)))
		for count := 1; count <= widestBatch; count++ {
			for _, atEnd := range []bool{false, true} {
				owners, msgs := make([]int, count), make([][]byte, count)
				for i := range msgs {
					length := (2+r.IntN(3))*blockSize + r.IntN(4)/3*r.IntN(blockSize)
					owners[i], msgs[i] = i, mem[:length]
					if atEnd {
						msgs[i] = mem[len(mem)-length:]
					}
				}
				if !yield(owners, msgs) {
					return
				}
			}
		}
	}
}

// equalBatches yields messages of one length, which have a path of their own,
// and then the same with one length changed, where that path ends.
func equalBatches(t *testing.T, blockSize int) iter.Seq2[[]int, [][]byte] {
	return func(yield func([]int, [][]byte) bool) {
		r := kerneltest.NewRand(2)
		longest := lanes.MaxStep * blockSize
		mem := kerneltest.Guarded(t, 2*longest)
		copy(mem, r.Bytes(len(mem)))
		lengths := []int{longest - 1, longest, longest + blockSize - 1, longest + blockSize, longest + blockSize + 1}
		for length := range 3*blockSize + 2 {
			if edge := (length + blockSize/8 + 1) % blockSize; !testing.Short() || edge < 3 || length%blockSize < 2 {
				lengths = append(lengths, length)
			}
		}
		for _, length := range lengths {
			count := 2 + r.IntN(2<<r.IntN(7))
			owners, msgs := make([]int, count), make([][]byte, count)
			for i := range msgs {
				starts := []int{0, len(mem) - length, r.IntN(len(mem) - length)}
				owners[i], msgs[i] = i, mem[starts[r.IntN(len(starts))]:][:length]
			}
			if !yield(owners, msgs) {
				return
			}
			if msgs[r.IntN(count)] = mem[:length+1]; !yield(owners, msgs) {
				return
			}
		}
	}
}

// decodeBatch makes a batch of a fuzzer's input. Three bytes of jobs make a job,
// and pattern is repeated to make the messages.
func decodeBatch(jobs, pattern []byte) (owners []int, msgs [][]byte) {
	data := append(make([]byte, 0, 2048), pattern...)
	for len(data) < 2048 {
		data = append(append(data, byte(len(data))), pattern...)
	}
	for ; len(jobs) >= 3 && len(msgs) < 3*widestBatch; jobs = jobs[3:] {
		length := int(jobs[1]) | int(jobs[2]&3)<<8
		owners, msgs = append(owners, int(jobs[0])), append(msgs, data[len(msgs)+int(jobs[2]>>2):][:length])
	}
	return owners, msgs
}
