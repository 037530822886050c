package pipeline

import (
	"bytes"
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/internal/cpu"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

var (
	md5Spec = algo.MD5.Full()
	md5Only = []algo.Spec{md5Spec}
)

func newPipeline(workers int, stdin io.Reader) *Pipeline {
	return New(Config{Workers: workers, Stdin: stdin, Flush: func() {}})
}

func writeFile(t testing.TB, name string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(name, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

// expect returns a Done function that compares the result with one plain Write of data.
func expect(t *testing.T, specs []algo.Spec, data []byte) func(*Job) {
	var want []byte
	for _, spec := range specs {
		h := md5.New()
		if spec != md5Spec {
			h, _ = spec.New(algo.Keying{})
		}
		h.Write(data)
		want = h.Sum(want)
	}
	length := int64(len(data))
	return func(j *Job) {
		if j.Err != nil || !bytes.Equal(j.Sum, want) || j.Length != length {
			t.Errorf("%v of %s: %x after %d bytes, %v; want %x after %d", specs, j.Name, j.Sum, j.Length, j.Err, want, length)
		}
	}
}

func TestMixedJobsFinishInOrder(t *testing.T) {
	random := kerneltest.NewRand(1)
	count, maxBits := 200, 21
	if testing.Short() {
		count, maxBits = 30, 17
	}
	choices := [][]algo.Spec{md5Only, md5Only, {{Algorithm: algo.BLAKE2b, Size: 20}}, {algo.SHA512.Full(), md5Spec, algo.SHA224.Full()}}
	for _, a := range algo.All() {
		choices = append(choices, []algo.Spec{a.Full()})
	}
	dir, pool := t.TempDir(), random.Bytes(1<<maxBits+2*chunkSize+count)
	var jobs []Job
	var total int64
	for i := range count {
		data := pool[i:][:random.Length(maxBits, 64)]
		if i%4 == 0 {
			data = pool[i:][:(1+i%8/4)*chunkSize+i%3-1]
		}
		j := Job{Name: writeFile(t, filepath.Join(dir, fmt.Sprint(i)), data), Specs: choices[random.IntN(len(choices))], Regular: i%2 == 0}
		if i%5 == 0 && len(data) > 0 {
			info, _ := Stat(j.Name)
			offset := random.IntN(len(data))
			data = data[offset:][:1+random.IntN(len(data)-offset)]
			j.Part = &Part{Of: info, Offset: int64(offset), Length: int64(len(data))}
		}
		j.Done = expect(t, j.Specs, data)
		jobs, total = append(jobs, j), total+int64(len(data))
	}
	run := func(t *testing.T, workers, maxOpen int) {
		p := newPipeline(workers, nil)
		p.maxOpen = min(p.maxOpen, maxOpen)
		reported := 0
		for i, j := range jobs {
			check := j.Done
			j.Done = func(j *Job) {
				if check(j); reported != i {
					t.Errorf("job %d came in place %d", i, reported)
				}
				reported++
			}
			p.Submit(&j)
		}
		p.Close()
		if reported != len(jobs) || p.BytesRead() != total || p.streams != 0 || p.reserved != 0 || p.weight != 0 {
			t.Errorf("%d jobs and %d bytes, want %d and %d; left over: %d, %d, %d",
				reported, p.BytesRead(), len(jobs), total, p.streams, p.reserved, p.weight)
		}
	}
	kerneltest.Each(t, cpu.HashTunings(), func(t *testing.T) { run(t, 2, 1000) })
	run(t, 1, 1000)
	run(t, 7, 3)
	run(t, 100, 1000)
}

func TestLoneFileAndStream(t *testing.T) {
	sizes := []int{0, chunkSize, 3*chunkSize + 1}
	if !testing.Short() {
		sizes = append(sizes, relayChunk+chunkSize, (soloChunks+2)*relayChunk)
	}
	for _, size := range sizes {
		data := kerneltest.NewRand(2).Bytes(size)
		name, done := writeFile(t, filepath.Join(t.TempDir(), "f"), data), expect(t, md5Only, data)
		for workers := 1; workers <= 2; workers++ {
			p := newPipeline(workers, iotest.HalfReader(bytes.NewReader(data)))
			p.Submit(&Job{Name: name, Specs: md5Only, Done: done})
			p.Drain()
			p.Submit(&Job{Name: StdinName, Specs: md5Only, Done: done})
			p.Submit(&Job{Name: StdinName, Specs: md5Only, Done: expect(t, md5Only, nil)})
			p.Close()
		}
	}
}

func TestFailuresLeaveTheRestAlone(t *testing.T) {
	dir := t.TempDir()
	good := writeFile(t, filepath.Join(dir, "good"), []byte("abc"))
	changed := writeFile(t, filepath.Join(dir, "changed"), []byte("abc"))
	before, _ := Stat(changed)
	writeFile(t, changed, []byte("abcd"))
	broken := io.MultiReader(bytes.NewReader(make([]byte, chunkSize+1)), iotest.ErrReader(io.ErrNoProgress))
	p := newPipeline(2, broken)
	for _, c := range []struct {
		job  Job
		want error // nil for any
	}{
		{Job{Name: filepath.Join(dir, "gone")}, fs.ErrNotExist},
		{Job{Name: filepath.Join(dir, "gone"), Regular: true}, fs.ErrNotExist},
		{Job{Name: dir}, nil},
		{Job{Name: dir, Regular: true}, ErrNotRegular},
		{Job{Name: changed, Part: &Part{Of: before, Length: 1}}, ErrChanged},
		{Job{Name: StdinName}, io.ErrNoProgress},
	} {
		c.job.Specs = md5Only
		c.job.Done = func(j *Job) {
			if j.Err == nil || j.Sum != nil || c.want != nil && !errors.Is(j.Err, c.want) {
				t.Errorf("%s: %x, %v; want %v", j.Name, j.Sum, j.Err, c.want)
			}
		}
		p.Submit(&c.job)
		p.Submit(&Job{Name: good, Specs: md5Only, Done: expect(t, md5Only, []byte("abc"))})
	}
	p.Close()
}

// A secondGuess asks for SHA-256 after MD5.
type secondGuess struct{ readings int }

func (p *secondGuess) Begin(j *Job, once bool) {
	if j.Specs = md5Only; once {
		j.Specs = []algo.Spec{algo.SHA256.Full()}
	}
}

func (p *secondGuess) Again(j *Job) bool {
	p.readings++
	again := j.Specs[0] == md5Spec
	j.Specs = []algo.Spec{algo.SHA256.Full()}
	return again
}

func TestPlanReadsAgain(t *testing.T) {
	for _, size := range []int{0, 100, 3 * chunkSize, 2 * leastMapped} {
		data := kerneltest.NewRand(3).Bytes(size)
		name := writeFile(t, filepath.Join(t.TempDir(), "f"), data)
		for workers := 1; workers <= 2; workers++ {
			p := newPipeline(workers, bytes.NewReader(data))
			done, file, stream := expect(t, []algo.Spec{algo.SHA256.Full()}, data), new(secondGuess), new(secondGuess)
			p.Submit(&Job{Name: name, Specs: []algo.Spec{algo.SHA1.Full()}, Plan: file, Done: done})
			p.Drain()
			p.Submit(&Job{Name: StdinName, Specs: md5Only, Plan: stream, Done: done})
			if p.Close(); file.readings != 2 || stream.readings != 1 || p.BytesRead() != 2*int64(size) {
				t.Errorf("%d bytes: %d and %d readings, of %d bytes", size, file.readings, stream.readings, p.BytesRead())
			}
		}
	}
}

func TestWindowIsBounded(t *testing.T) {
	p := newPipeline(2, nil)
	name, reported := strings.Repeat("x", 1<<20), 0
	for range 100 {
		p.Submit(&Job{Name: name, Done: func(*Job) { reported++ }})
		p.mu.Lock()
		if p.weight > windowWeight+2*len(name) {
			t.Errorf("the window weighs %d", p.weight)
		}
		p.mu.Unlock()
	}
	if p.Close(); reported != 100 {
		t.Errorf("%d jobs reported", reported)
	}
}

func TestStop(t *testing.T) {
	name := writeFile(t, filepath.Join(t.TempDir(), "f"), make([]byte, 2*chunkSize))
	p := newPipeline(3, nil)
	reported := 0
	for p.Submit(&Job{Name: name, Specs: md5Only, Done: func(*Job) { reported++; p.Stop() }}) {
	}
	if p.Close(); reported != 1 {
		t.Errorf("%d jobs reported", reported)
	}
}
