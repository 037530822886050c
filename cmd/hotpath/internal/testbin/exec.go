package testbin

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
)

// errStalled ends a run that has gone on doing nothing.
var errStalled = errors.New("it seems to be deadlocked")

// exec runs the binary. Unless patience is 0, it gives up on one that does
// nothing for so long.
func (b Binary) exec(ctx context.Context, patience time.Duration, flags ...string) (Output, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	line := slices.Concat(b.Wrapper, []string{b.Path, "-test.paniconexit0"}, flags)
	env := slices.Concat(proc.Scratch(filepath.Dir(b.Path)).Env(), b.Env)
	cmd := proc.Command(ctx, b.Dir, env, line[0], line[1:]...)

	// The two streams are kept apart, so that a log cannot split a result's line.
	var begun atomic.Int64
	parsed := outputReader{started: func(name string) {
		if begun.Add(1); b.Started != nil {
			b.Started(name)
		}
	}}
	var logged excerpt
	stdout, finishStdout, err := pipeTo(parsed.add)
	if err != nil {
		return Output{}, err
	}
	stderr, finishStderr, err := pipeTo(logged.add)
	if err != nil {
		finishStdout()
		return Output{}, err
	}
	cmd.Stdout, cmd.Stderr = stdout, stderr
	if err = cmd.Start(); err != nil {
		err = fmt.Errorf("%w: %w", ErrCannotRun, err)
	} else {
		if patience > 0 {
			go watch(ctx, cancel, cmd.Process.Pid, &begun, patience)
		}
		err = cmd.Wait()
		_ = cmd.Cancel() // what it left running would disturb the next run
	}
	finishStdout()
	finishStderr()
	if err == nil {
		return parsed.out, nil
	}
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	return parsed.out, fmt.Errorf("%w%s%s", err, &parsed.shown, &logged)
}

// watch cancels a run that for a whole span of patience starts no benchmark
// and uses next to no processor time. It counts ticks, so that a suspended
// machine does not count.
func watch(ctx context.Context, cancel context.CancelCauseFunc, pid int, begun *atomic.Int64, patience time.Duration) {
	const tick, busy = time.Second, 20 * time.Millisecond
	const blind = 5 // times the patience, where only the output shows signs of life
	var lastUsed, idle time.Duration
	var lastBegun int64
	for ticks := time.Tick(tick); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		used, known := proc.CPUTime(pid)
		if idle += tick; used-lastUsed >= busy || begun.Load() != lastBegun {
			idle = 0
		}
		lastUsed, lastBegun = used, begun.Load()
		if known && idle >= patience || idle >= blind*patience {
			cancel(fmt.Errorf("%w: nothing happened for %v", errStalled, idle))
			return
		}
	}
}

// endOfOutput is what finish writes behind the last of a process's output. The
// end of the file would not do: a child that it left behind can hold the pipe.
const endOfOutput = marker + "hotpath: the process has ended\n"

// pipeTo returns a file whose lines go to each. Call finish when the process
// that writes to it has ended.
func pipeTo(each func(line []byte)) (w *os.File, finish func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.Close()
		readLines(r, each)
	}()
	return w, func() {
		_, _ = w.WriteString(endOfOutput) // if the reader is gone, there is nothing to wait for
		w.Close()
		<-done
	}, nil
}

// maxLine bounds the memory for a line. Of a longer one the end is kept, which
// is where the testing package's own words would be.
const maxLine = 64 << 10

// readLines gives each line of r to each, which must not keep it.
func readLines(r io.Reader, each func(line []byte)) {
	var earlier []byte
	for reader := bufio.NewReaderSize(r, maxLine); ; {
		line, err := reader.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			earlier = append(earlier[:0], line...)
			continue
		}
		if len(earlier) > 0 {
			line = append(earlier, line...)
			earlier = line[:0]
		}
		line, ended := bytes.CutSuffix(line, []byte(endOfOutput))
		if len(line) > 0 {
			each(line)
		}
		if ended || err != nil {
			return
		}
	}
}
