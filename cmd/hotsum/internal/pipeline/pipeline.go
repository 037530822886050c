// Package pipeline hashes many files at once, on every lane of every core,
// and reports the results in the order in which they were asked for.
//
// Workers proceed in rounds. For each, a worker is dealt its share of the open
// files and of the jobs not yet begun, reads a chunk of each into its buffer,
// hashes all the chunks in one batch, and hands back what is unfinished. No
// file belongs to a worker, so the last few large ones spread over the cores.
//
// A large file that is already in the page cache is mapped, since copying it
// would take as long as hashing it in lanes. Any other is read. When
// reads are slow, one worker takes the files in order, each to its end.
package pipeline

import (
	"io"
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// windowWeight bounds the jobs that are submitted but not yet reported. The
// further the window reaches past a slow file, the more large files share the lanes.
const windowWeight = 12 << 20

// Config holds what all jobs share.
type Config struct {
	Workers int // at least 1
	Keying  algo.Keying
	Stdin   io.Reader
	// NameLists is how many lists of names the submitter keeps open, besides
	// the one directory or checksum file that it is reading.
	NameLists int
	// Flush is called like a Done function whenever no more results are ready.
	Flush func()
}

// A Pipeline runs jobs. Submit, Drain and Close belong to one goroutine.
type Pipeline struct {
	config    Config
	readers   int // workers that may read at once, while files are read in order
	pace      pace
	lockstep  bool // descriptors are so few that the submitter and a job cannot both have one
	bytesRead atomic.Int64
	stopped   atomic.Bool
	running   sync.WaitGroup

	mu         sync.Mutex
	work       sync.Cond // idle workers wait here
	room       sync.Cond // the submitter waits here
	head, tail *Job      // the window
	weight     int       // of the window
	wakeAt     int       // the submitter waits while weight is above this
	fresh      jobQueue  // jobs not yet begun
	ready      []*stream // open files that no worker holds
	submitted  int64
	maxOpen    int // files that rounds may hold open
	rounds     int // that are running
	streams    int // open files, held or ready
	reserved   int // files that running rounds may yet open
	started    int // workers
	idle       int
	reporting  bool // a worker is calling Done functions
	closed     bool
}

// New returns an idle Pipeline.
func New(config Config) *Pipeline {
	// Outside the rounds, the submitter has a directory or a list open, a
	// second reader of those may be estimating the work, and a pipe has its turn.
	others := 3 + 2*config.NameLists
	p := &Pipeline{config: config, wakeAt: math.MaxInt}
	free := freeDescriptors(config.Workers*maxLanes + others)
	p.maxOpen, p.lockstep = max(free-others, 1), free <= others
	p.config.Workers = min(config.Workers, p.maxOpen)
	// More threads than cores are of use only to keep requests in flight, as to a file server.
	if p.readers = 1; config.Workers > runtime.GOMAXPROCS(0) && config.Workers > runtime.NumCPU() {
		p.readers = config.Workers
	}
	p.work.L, p.room.L = &p.mu, &p.mu
	return p
}

// Submit queues j, after waiting for room. It reports false if p has stopped.
func (p *Pipeline) Submit(j *Job) bool {
	p.mu.Lock()
	if p.weight >= windowWeight {
		p.waitForWeight(windowWeight * 7 / 8)
	}
	if p.head == nil {
		p.head = j
	} else {
		p.tail.next = j
	}
	p.tail = j
	p.submitted++
	j.number = p.submitted
	p.weight += j.weight()
	p.fresh.push(j)
	p.wakeWorker()
	p.mu.Unlock()
	if p.lockstep {
		p.Drain()
	}
	return !p.Stopped()
}

// Then calls f like a Done function, after the jobs submitted so far.
func (p *Pipeline) Then(f func()) bool {
	return p.Submit(&Job{Done: func(*Job) { f() }})
}

// Drain waits until every job has been reported, or p has stopped.
func (p *Pipeline) Drain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waitForWeight(0)
}

func (p *Pipeline) waitForWeight(most int) {
	for p.wakeAt = most; p.weight > most && !p.Stopped(); {
		p.room.Wait()
	}
	p.wakeAt = math.MaxInt
}

// Close waits as Drain does, then ends the workers and closes their files.
func (p *Pipeline) Close() {
	p.Drain()
	p.mu.Lock()
	p.closed = true
	p.work.Broadcast()
	p.mu.Unlock()
	p.running.Wait()
	for _, s := range p.ready {
		s.close()
	}
}

// Stop abandons the jobs that have not been reported. It is for Done and Flush functions.
func (p *Pipeline) Stop() { p.stopped.Store(true) }

// Stopped reports whether Stop was called.
func (p *Pipeline) Stopped() bool { return p.stopped.Load() }

// BytesRead returns the progress so far. Any goroutine may call it.
func (p *Pipeline) BytesRead() int64 { return p.bytesRead.Load() }

// HasSpareDescriptor reports whether a goroutine besides the submitter may keep a file open.
func (p *Pipeline) HasSpareDescriptor() bool { return !p.lockstep }
