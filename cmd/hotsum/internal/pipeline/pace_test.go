package pipeline

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"testing"
	"time"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

func TestStallTellsSeeksFromALostCore(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		took, between time.Duration
		want          int // the slow read that gives it away, or 0
	}{
		{10 * ms, ms, 2}, {3 * ms, 0, 4}, {time.Second, 0, 2}, {10 * ms, 20 * ms, 0},
	} {
		var s stall
		got, now := 0, time.Now()
		for i := 1; i <= 20 && got == 0; i, now = i+1, now.Add(c.took+c.between) {
			if s.add(now, c.took) {
				got = i
			}
		}
		if got != c.want {
			t.Errorf("%+v: after %d reads", c, got)
		}
	}
}

func TestPaceFollowsTheDisk(t *testing.T) {
	var p pace
	var progress int64
	// read returns how many MiB were read in order, up to 100.
	read := func(each time.Duration) (n int) {
		for p.slowDown(progress); p.inOrder.Load() && n < 100; n++ {
			progress += 1 << 20
			p.observe(1<<20, each, progress)
		}
		return n
	}
	const disk, memory = 6 * time.Millisecond, 200 * time.Microsecond
	onDisk, first, soonAfter := read(disk), read(memory), read(memory)
	progress += 1 << 30
	if longAfter := read(memory); onDisk != 100 || first != 4 || soonAfter != 16 || longAfter != 4 {
		t.Errorf("in order for %d, %d, %d and %d MiB", onDisk, first, soonAfter, longAfter)
	}
}

func TestInOrderOneWorkerTakesTheEarliestFile(t *testing.T) {
	p := newPipeline(1, nil)
	p.config.Workers, p.started = 4, 4 // so that none starts
	for _, number := range []int64{3, 1, 2} {
		p.ready = append(p.ready, &stream{job: &Job{Specs: md5Only, number: number}})
	}
	p.streams = len(p.ready)
	p.fresh.push(&Job{Specs: md5Only, number: 4})
	p.pace.slowDown(0)
	var h hand
	if p.deal(&h); len(h.streams) != 1 || h.streams[0].job.number != 1 || len(h.fresh) != 0 || p.hasWork() {
		t.Errorf("dealt %+v; work for others: %v", h, p.hasWork())
	}
}

// hashMany checks the digests of files that each take several rounds, and calls between after each.
func hashMany(t *testing.T, newPipe func() *Pipeline, between func(p *Pipeline, i int)) {
	random, dir := kerneltest.NewRand(5), t.TempDir()
	pool := random.Bytes(10 * chunkSize)
	var jobs []*Job
	for i := range 40 {
		data := pool[random.IntN(len(pool)):]
		jobs = append(jobs, &Job{Name: writeFile(t, filepath.Join(dir, fmt.Sprint(i)), data), Specs: md5Only, Done: expect(t, md5Only, data)})
	}
	p, reported := newPipe(), 0
	for i, j := range jobs {
		check := j.Done
		j.Done = func(j *Job) { check(j); between(p, i); reported++ }
		p.Submit(j)
	}
	if p.Close(); reported != len(jobs) || p.streams != 0 || p.reserved != 0 || p.rounds != 0 {
		t.Errorf("%d reported; left over: %d, %d, %d", reported, p.streams, p.reserved, p.rounds)
	}
}

func TestChangesOfPaceKeepTheDigests(t *testing.T) {
	for _, workers := range []int{1, 2, 40} {
		hashMany(t, func() *Pipeline { return newPipeline(workers, nil) }, func(p *Pipeline, i int) {
			switch i % 8 {
			case 0:
				p.pace.slowDown(0)
			case 4:
				p.pace.inOrder.Store(false)
			}
		})
	}
}

func TestIrregularFilesAreRead(t *testing.T) {
	for mode, want := range map[fs.FileMode]Type{
		0o644: RegularFile, fs.ModeIrregular: RegularFile, fs.ModeDir | fs.ModeIrregular: Directory,
		fs.ModeSymlink: Link, fs.ModeNamedPipe: Special, fs.ModeDevice | fs.ModeCharDevice: Special,
	} {
		if got := typeOf(mode); got != want {
			t.Errorf("%v is %d, want %d", mode, got, want)
		}
	}
}
