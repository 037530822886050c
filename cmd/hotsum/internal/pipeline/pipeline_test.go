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

var md5Spec = algo.MD5.Full()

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
func expect(t *testing.T, spec algo.Spec, data []byte) func(*Job) {
	h := md5.New()
	if spec != md5Spec {
		h, _ = spec.New(algo.Keying{})
	}
	h.Write(data)
	want, length := h.Sum(nil), int64(len(data))
	return func(j *Job) {
		if j.Err != nil || !bytes.Equal(j.Sum, want) || j.Length != length {
			t.Errorf("%v of %s: %x after %d bytes, %v; want %x after %d", spec, j.Name, j.Sum, j.Length, j.Err, want, length)
		}
	}
}

func TestMixedJobsFinishInOrder(t *testing.T) {
	random := kerneltest.NewRand(1)
	count, maxBits := 300, 20
	if testing.Short() {
		count, maxBits = 30, 17
	}
	specs := []algo.Spec{md5Spec, md5Spec, md5Spec, algo.BLAKE2b.Full(), {Algorithm: algo.BLAKE2b, Size: 20},
		algo.BLAKE2s.Full(), algo.BLAKE2bp.Full(), algo.BLAKE2sp.Full()}
	dir, pool := t.TempDir(), random.Bytes(1<<maxBits+2*chunkSize+count)
	var jobs []Job
	var total int64
	for i := range count {
		data := pool[i:][:random.Length(maxBits, 64)]
		if i%4 == 0 {
			data = pool[i:][:(1+i%8/4)*chunkSize+i%3-1]
		}
		j := Job{Name: writeFile(t, filepath.Join(dir, fmt.Sprint(i)), data), Spec: specs[random.IntN(len(specs))], Regular: i%2 == 0}
		if i%5 == 0 && len(data) > 0 {
			info, _ := Stat(j.Name)
			offset := random.IntN(len(data))
			data = data[offset:][:1+random.IntN(len(data)-offset)]
			j.Part = &Part{Of: info, Offset: int64(offset), Length: int64(len(data))}
		}
		j.Done = expect(t, j.Spec, data)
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
		name, done := writeFile(t, filepath.Join(t.TempDir(), "f"), data), expect(t, md5Spec, data)
		for workers := 1; workers <= 2; workers++ {
			p := newPipeline(workers, iotest.HalfReader(bytes.NewReader(data)))
			p.Submit(&Job{Name: name, Spec: md5Spec, Done: done})
			p.Drain()
			p.Submit(&Job{Name: StdinName, Spec: md5Spec, Done: done})
			p.Submit(&Job{Name: StdinName, Spec: md5Spec, Done: expect(t, md5Spec, nil)})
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
		{Job{Name: dir, Regular: true}, errNotRegular},
		{Job{Name: changed, Part: &Part{Of: before, Length: 1}}, ErrChanged},
		{Job{Name: StdinName}, io.ErrNoProgress},
	} {
		c.job.Spec = md5Spec
		c.job.Done = func(j *Job) {
			if j.Err == nil || j.Sum != nil || c.want != nil && !errors.Is(j.Err, c.want) {
				t.Errorf("%s: %x, %v; want %v", j.Name, j.Sum, j.Err, c.want)
			}
		}
		p.Submit(&c.job)
		p.Submit(&Job{Name: good, Spec: md5Spec, Done: expect(t, md5Spec, []byte("abc"))})
	}
	p.Close()
}

// The test plays the scheduler, to cut the file between two rounds.
func TestShrinkingFile(t *testing.T) {
	const size = 3 * chunkSize
	for _, newSize := range []int64{0, chunkSize, size - 1} {
		for _, variant := range []string{"lanes", "solo", "part"} {
			j := &Job{Name: writeFile(t, filepath.Join(t.TempDir(), "f"), make([]byte, size)), Spec: md5Spec}
			if info, _ := Stat(j.Name); variant == "part" {
				j.Part = &Part{Of: info, Length: size}
			}
			w := &worker{p: newPipeline(2, nil), hand: hand{fresh: []*Job{j}, quota: 1}}
			w.round()
			if err := os.Truncate(j.Name, newSize); err != nil {
				t.Fatal(err)
			}
			for len(w.hand.streams) > 0 {
				if variant == "solo" {
					w.soloRound()
				} else {
					w.round()
				}
			}
			if !errors.Is(j.Err, ErrShrank) || j.Sum != nil {
				t.Errorf("%s, cut to %d: %x, %v", variant, newSize, j.Sum, j.Err)
			}
		}
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestShrinkingFileInItsTurn(t *testing.T) {
	name := writeFile(t, filepath.Join(t.TempDir(), "f"), make([]byte, 2*chunkSize))
	p := newPipeline(1, nil)
	j := &Job{Name: name, Sink: writerFunc(func([]byte) { _ = os.Truncate(name, 1) }), Done: func(*Job) {}}
	p.Submit(j)
	p.Close()
	if !errors.Is(j.Err, ErrShrank) {
		t.Errorf("got %v", j.Err)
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
	for p.Submit(&Job{Name: name, Spec: md5Spec, Done: func(*Job) { reported++; p.Stop() }}) {
	}
	if p.Close(); reported != 1 {
		t.Errorf("%d jobs reported", reported)
	}
}
