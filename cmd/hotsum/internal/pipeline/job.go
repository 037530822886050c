package pipeline

import (
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// StdinName is the file name that stands for standard input.
const StdinName = "-"

// AsFile returns a name for the file of the given name, which is never StdinName.
func AsFile(name string) string {
	if name == StdinName {
		return "./-"
	}
	return name
}

// Errors for files that do not keep still.
var (
	ErrShrank     = errors.New("file shrank while it was read")
	ErrGrew       = errors.New("file grew while it was read")
	ErrChanged    = errors.New("file changed while it was read")
	ErrNotRegular = errors.New("no longer a regular file")
)

// A Job asks for digests of one file, which is read once for all of them. A Job
// with no Specs and no Sink reads nothing, and only takes its turn to call Done.
type Job struct {
	Name  string
	Specs []algo.Spec
	// Plan, if not nil, may replace Specs.
	Plan Plan
	// Regular says that Name should be a regular file. That saves a look-up,
	// and makes it an error, not a wait, if Name is a FIFO.
	Regular bool
	// FixedSize makes it an error for a regular file to grow.
	FixedSize bool
	// Part, if not nil, limits the job to a part of the file.
	Part *Part
	// Sink, if not nil, is given the file's bytes in place of a hash. It must not fail.
	Sink io.Writer
	// Done receives the finished job. Calls are made one at a time, in the
	// order of submission, and must not call Submit or Drain.
	Done func(*Job)

	// The results.
	Err    error
	Sum    []byte // the digests of Specs, joined
	Length int64  // of what was read
	Info   Info   // as of the opening

	state    jobState
	repeat   bool  // BytesRead has counted the file already
	readOnly bool  // a mapping has failed it
	refusals uint8 // to open the file, though no other was open
	number   int64 // in order of submission
	next     *Job
	sum      [algo.MaxSize]byte
}

// A Plan sets a job's Specs at the last moment, and so can learn from the jobs
// before it. Workers call the methods of different jobs' plans at once.
type Plan interface {
	// Begin precedes the first reading. If once, there can be no other.
	Begin(j *Job, once bool)
	// Again follows each sound reading. It asks for another by changing Specs and returning true.
	Again(j *Job) bool
}

// A Part is a range of a regular file.
type Part struct {
	Of             Info // the job fails with ErrChanged unless the file still has this
	Offset, Length int64
	Repeat         bool // another job reads these bytes too, so BytesRead leaves them out
}

type jobState uint8

const (
	pending jobState = iota
	// Pipes and devices may block, and two names may share one, so each is
	// read only when everything before it has been reported.
	awaitingTurn
	finished
)

// Sums yields each of Specs with its digest, unless the job failed.
func (j *Job) Sums() iter.Seq2[algo.Spec, []byte] {
	return func(yield func(algo.Spec, []byte) bool) {
		for i, rest := 0, j.Sum; len(rest) > 0; i++ {
			spec := j.Specs[i]
			if !yield(spec, rest[:spec.Size]) {
				return
			}
			rest = rest[spec.Size:]
		}
	}
}

// Retry is for a Plan's Again. It reports whether any of specs is not among j's, and if so makes those j's Specs.
func (j *Job) Retry(specs []algo.Spec) bool {
	specs = slices.DeleteFunc(slices.Clone(specs), func(s algo.Spec) bool { return slices.Contains(j.Specs, s) })
	if len(specs) > 0 {
		j.Specs = specs
	}
	return len(specs) > 0
}

// counts reports whether j's bytes count as progress.
func (j *Job) counts() bool { return !j.repeat && (j.Part == nil || !j.Part.Repeat) }

// span returns the range of the file to hash, by its size at the opening.
func (j *Job) span() (start, end int64) {
	if j.Part != nil {
		return j.Part.Offset, j.Part.Offset + j.Part.Length
	}
	return 0, j.Info.Size
}

// resized returns the error, if any, for a file whose size is now that in now.
func (j *Job) resized(now Info) error {
	switch {
	case now.Size < j.Info.Size:
		return ErrShrank
	case now.Size > j.Info.Size && (j.FixedSize || j.Part != nil):
		return ErrGrew
	}
	return nil
}

// lanes returns how many such jobs it takes to fill the lanes.
func (j *Job) lanes() int {
	n := 1
	for _, spec := range j.Specs {
		n = max(n, spec.Algorithm.Lanes())
	}
	return min(n, maxLanes)
}

// weight estimates the memory that a job, its Plan and its Done closure hold.
func (j *Job) weight() int { return 768 + len(j.Name) }
