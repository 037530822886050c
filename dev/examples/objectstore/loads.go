package main

import (
	"context"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// crowd is the number of uploads in a busy server.
const crowd = 64

// A cost is what one turn of one contender took.
type cost struct {
	bytes       int // 0 if time is one upload's latency, and not processor time
	time        time.Duration
	allocations float64 // for each upload; 0 if not counted
}

// A load is one row of the comparison.
type load struct {
	name       string
	contenders []string
	// repeats multiplies the turns of a short load, which noise upsets more.
	repeats int
	run     func(contender string) (cost, error)
}

// loads returns the comparison, in which the largest object has 16 units.
func loads(c *client, unit int) []load {
	var mixed []object
	for i := range 16 {
		mixed = append(mixed, newObject((i*7%16+1)*unit))
	}
	sized := func(units int) []object {
		i := slices.IndexFunc(mixed, func(o object) bool { return len(o.data) == units*unit })
		return mixed[i : i+1]
	}
	busy := func(u uploader, atOnce, uploads int, objects []object) func(string) (cost, error) {
		return func(contender string) (cost, error) {
			u.client, u.contender = c, contender
			return u.serverCost(atOnce, uploads, objects)
		}
	}
	single := func(others uploader, n int) func(string) (cost, error) {
		return func(contender string) (cost, error) {
			others.client, others.contender = c, contender
			return others.latencyBeside(n, sized(8)[0])
		}
	}
	constructors := md5Constructors()
	fromMemory := func(n int, apart time.Duration) func(string) (cost, error) {
		return func(contender string) (cost, error) {
			return hashingCost(constructors[contender], n, apart, sized(8)[0])
		}
	}
	two, three := []string{ours, standard}, []string{ours, standard, minio}
	return []load{
		{"64 uploads of 1 to 16 MiB, MD5", append(three, noHash), 1, busy(uploader{}, crowd, crowd, mixed)},
		{"64 uploads of 1 to 16 MiB, MD5 and SHA-256", two, 1, busy(uploader{withSHA256: true}, crowd, crowd, mixed)},
		{"64 uploads at 8 MB/s, MD5", two, 1, busy(uploader{rate: 8e6}, crowd, crowd, sized(3))},
		{"8 uploads of 1 to 16 MiB, MD5", two, 1, busy(uploader{}, 8, 48, mixed)},
		{"64 uploads of 4 KiB, MD5", two, 5, busy(uploader{}, crowd, 16*crowd, []object{newObject(4 << 10)})},
		{"64 goroutines from memory, MD5", two, 1, fromMemory(crowd, 0)},
		{"16 goroutines from memory, 3 ms apart, MD5", three, 2, fromMemory(16, 3*time.Millisecond)},
		{"one upload of 8 MiB, alone", two, 1, single(uploader{}, 0)},
		{"one upload of 8 MiB, beside 64 stalled", two, 1, single(uploader{rate: 8e6, stallAfter: unit / 4}, crowd)},
		{"one upload of 8 MiB, beside 64 at 1 MB/s", two, 1, single(uploader{rate: 1e6}, crowd)},
	}
}

// inParallel calls f with each number below n, on atOnce goroutines.
func inParallel(atOnce, n int, f func(i int) error) error {
	var workers sync.WaitGroup
	var next atomic.Int64
	errs := make([]error, atOnce)
	for w := range errs {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && errs[w] == nil; i = int(next.Add(1)) - 1 {
				errs[w] = f(i)
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

// hashingCost returns what it takes n goroutines, which start one after another, to hash o.
func hashingCost(newHash func() hash.Hash, n int, apart time.Duration, o object) (cost, error) {
	before := cpuTime()
	err := inParallel(n, n, func(i int) error {
		time.Sleep(time.Duration(i) * apart)
		h := newHash()
		defer closeMinio(h)
		for p := range slices.Chunk(o.data, 32<<10) {
			h.Write(p)
		}
		if etag := fmt.Sprintf(`"%x"`, h.Sum(nil)); etag != o.etag {
			return fmt.Errorf("MD5 is %s, want %s", etag, o.etag)
		}
		return nil
	})
	return cost{bytes: n * len(o.data), time: cpuTime() - before}, err
}

// serverCost returns what the whole server spends on the uploads.
func (u uploader) serverCost(atOnce, uploads int, objects []object) (cost, error) {
	before, beforeErr := u.serverUsage()
	var sent atomic.Int64
	err := inParallel(atOnce, uploads, func(i int) error {
		o := objects[i%len(objects)]
		sent.Add(int64(len(o.data)))
		return u.put(context.Background(), o)
	})
	after, afterErr := u.serverUsage()
	allocations := float64(after.Allocations-before.Allocations) / float64(uploads)
	return cost{int(sent.Load()), after.CPU - before.CPU, allocations}, errors.Join(beforeErr, err, afterErr)
}

// latencyBeside returns the median time to upload o at full speed, while u
// sends n other uploads.
func (u uploader) latencyBeside(n int, o object) (cost, error) {
	ctx, cancel := context.WithCancel(context.Background())
	othersEnded := make(chan error)
	go func() {
		othersEnded <- inParallel(n, n, func(i int) error {
			time.Sleep(time.Duration(i) * time.Millisecond / 2) // real clients are not in step
			if err := u.put(ctx, o); ctx.Err() == nil {
				return err
			}
			return nil
		})
	}()
	if n > 0 {
		time.Sleep(100 * time.Millisecond) // for the others to start sharing
	}
	fast := uploader{client: u.client, contender: u.contender}
	times := make([]time.Duration, 5)
	err := inParallel(1, len(times), func(i int) error {
		start := time.Now()
		defer func() { times[i] = time.Since(start) }()
		return fast.put(ctx, o)
	})
	cancel()
	return cost{time: median(times)}, errors.Join(err, <-othersEnded)
}
