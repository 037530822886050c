package pipeline

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/internal/kerneltest"
)

// disturb plays the scheduler, to call change after the jobs' first round.
func disturb(jobs []*Job, solo bool, change func(w *worker)) {
	w := &worker{p: newPipeline(2, nil), hand: hand{fresh: slices.Clone(jobs), quota: len(jobs)}}
	w.round()
	change(w)
	for len(w.hand.streams)+len(w.hand.fresh) > 0 {
		if solo && len(w.hand.fresh) == 0 {
			w.soloRound()
		} else {
			w.round()
		}
	}
}

func resize(t *testing.T, name string, size int) {
	if err := os.Truncate(name, int64(size)); err != nil {
		t.Skip("cannot resize an open file:", err)
	}
}

func TestFileChangesSize(t *testing.T) {
	for _, size := range []int{3 * chunkSize, leastMapped + 100} {
		data := kerneltest.NewRand(1).Bytes(size)
		for _, newSize := range []int{0, chunkSize, size - 1, size + 1} {
			for _, variant := range []string{"lanes", "solo", "part", "fixed"} {
				j := &Job{Name: writeFile(t, filepath.Join(t.TempDir(), "f"), data), Specs: md5Only, FixedSize: variant == "fixed"}
				if info, _ := Stat(j.Name); variant == "part" {
					j.Part = &Part{Of: info, Length: int64(size)}
				}
				disturb([]*Job{j}, variant == "solo", func(*worker) { resize(t, j.Name, newSize) })
				want := ErrShrank
				if newSize > size {
					if want = ErrGrew; variant == "lanes" || variant == "solo" {
						expect(t, md5Only, append(slices.Clone(data), 0))(j)
						continue
					}
				}
				if !errors.Is(j.Err, want) || j.Sum != nil {
					t.Errorf("%s, from %d to %d: %x, %v", variant, size, newSize, j.Sum, j.Err)
				}
			}
		}
	}
}

// A fault in one lane must spoil no other, whichever kernel it happens in.
func TestFaultSparesOtherFiles(t *testing.T) {
	data := kerneltest.NewRand(2).Bytes(leastMapped + 1000)
	pieces := [][]byte{data, data[1:], data[2:], data[3:], data[:chunkSize+5], data[:4*chunkSize]}
	for _, a := range algo.All() {
		for _, count := range []int{1, len(pieces)} {
			specs, dir := []algo.Spec{a.Full()}, t.TempDir()
			var jobs []*Job
			for i, piece := range pieces[:count] {
				jobs = append(jobs, &Job{Name: writeFile(t, filepath.Join(dir, fmt.Sprint(i)), piece), Specs: specs})
			}
			disturb(jobs, false, func(w *worker) {
				if !w.hand.streams[0].view.used {
					t.Skip("files are not mapped here")
				}
				resize(t, jobs[0].Name, chunkSize+10_000)
			})
			if !errors.Is(jobs[0].Err, ErrShrank) || jobs[0].Sum != nil {
				t.Errorf("%v: %x, %v", a, jobs[0].Sum, jobs[0].Err)
			}
			for i := 1; i < count; i++ {
				expect(t, specs, pieces[i])(jobs[i])
			}
		}
	}
}

func TestMappingHandsOverToReading(t *testing.T) {
	data := kerneltest.NewRand(3).Bytes(2*viewSize + 12345)
	name := writeFile(t, filepath.Join(t.TempDir(), "f"), data)
	info, _ := Stat(name)
	for _, solo := range []bool{false, true} {
		for _, offset := range []int{0, 4097, viewSize - 1} {
			j := &Job{Name: name, Specs: md5Only, Part: &Part{Of: info, Offset: int64(offset), Length: int64(len(data) - offset - 1)}}
			disturb([]*Job{j}, solo, func(*worker) {})
			expect(t, md5Only, data[offset:len(data)-1])(j)
		}
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func TestFileChangesSizeInItsTurn(t *testing.T) {
	for newSize, want := range map[int64]error{1: ErrShrank, 3 * chunkSize: ErrGrew} {
		name := writeFile(t, filepath.Join(t.TempDir(), "f"), make([]byte, 2*chunkSize))
		p := newPipeline(1, nil)
		j := &Job{Name: name, FixedSize: true, Sink: writerFunc(func([]byte) { _ = os.Truncate(name, newSize) }), Done: func(*Job) {}}
		p.Submit(j)
		if p.Close(); !errors.Is(j.Err, want) {
			t.Errorf("got %v, want %v", j.Err, want)
		}
	}
}
