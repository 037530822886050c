package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 250 * time.Millisecond
	rateWindow       = 20 // intervals
)

func terminal(stream any) (fd int, ok bool) {
	if f, isFile := stream.(*os.File); isFile {
		if conn, err := f.SyscallConn(); err == nil { // Fd would make a pipe blocking
			_ = conn.Control(func(raw uintptr) { fd, ok = int(raw), term.IsTerminal(int(raw)) })
		}
	}
	return fd, ok
}

// showProgress keeps a progress line on a terminal until stop is called.
func (c *command) showProgress() (stop func()) {
	fd, ok := terminal(c.out.stderr)
	if _, typing := terminal(c.stdin); !ok || c.noProgress || c.verbosity == statusOnly ||
		typing && (slices.Contains(c.files, pipeline.StdinName) || isStdin(c.namesFile) || isStdin(c.auditList)) {
		return func() {}
	}
	c.out.sharedTerm = !pipeline.InfoOf(c.out.stdout).Regular
	ctx, cancel := context.WithCancel(context.Background())
	var drawing sync.WaitGroup
	drawing.Go(func() { c.drawProgress(ctx, fd) })
	return func() {
		cancel()
		drawing.Wait()
		c.out.setStatus("")
	}
}

func (c *command) drawProgress(ctx context.Context, fd int) {
	type sample struct {
		at   time.Time
		done int64
	}
	samples := []sample{{at: time.Now()}}
	var total atomic.Int64
	// Short work pays nothing for the survey, and nothing waits for it to end.
	survey := sync.OnceFunc(func() { go func() { total.Store(c.totalSize(ctx)) }() })
	for pause := progressDelay; ; pause = progressInterval {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if c.jobs.HasSpareDescriptor() {
			survey()
		}
		oldest, now := samples[0], sample{time.Now(), c.jobs.BytesRead()}
		samples = append(samples[max(len(samples)-rateWindow, 0):], now)
		if now.done == 0 || !inForeground(fd) {
			continue
		}
		text := progressText(now.done, total.Load(), float64(now.done-oldest.done)/now.at.Sub(oldest.at).Seconds())
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			text = text[:min(len(text), width-1)] // a wrapped line could not be erased
		}
		c.out.setStatus(text)
	}
}

// progressText describes the work, whose total is unknown if less than done.
func progressText(done, total int64, bytesPerSecond float64) string {
	amount, rate := byteCount(float64(done)), byteCount(bytesPerSecond)+"/s"
	if total < done {
		return amount + ", " + rate
	}
	text := fmt.Sprintf("%s of %s (%d%%), %s", amount, byteCount(float64(total)), int(100*float64(done)/float64(total)), rate)
	const month = 30 * 24 * 3600
	if seconds := float64(total-done) / bytesPerSecond; seconds < month {
		text += fmt.Sprintf(", %v left", time.Duration(seconds+0.999)*time.Second)
	}
	return text
}

func byteCount(n float64) string {
	units := []string{"KiB", "MiB", "GiB", "TiB", "PiB"}
	for n /= 1024; n >= 1000 && len(units) > 1; n /= 1024 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", n, units[0])
}

// totalSize goes through the run's files a second time, since the pipeline
// looks only so far ahead. It returns 0 if any is a stream of unknown length.
func (c *command) totalSize(ctx context.Context) (total int64) {
	add := func(name string) bool {
		size, known := c.sizeOf(name)
		total += size
		return known && ctx.Err() == nil
	}
	opener := c.newOpener()
	switch {
	case c.auditList != nil:
		if c.updating || len(c.exclusions) > 0 || !eachListed(*c.auditList, opener, add) {
			return 0
		}
		return total
	case c.namesFile != nil && !canReread(*c.namesFile):
		return 0
	}
	for in := range c.inputs(c.newWalker(nil)) {
		if in.Err == nil && (c.check && !eachListed(in.Name, opener, add) || !c.check && !add(in.Name)) {
			return 0
		}
	}
	return total
}

// canReread reports whether a second reader of a list would leave the first
// undisturbed. On some systems /dev/stdin and /dev/fd/N share their offset with it.
func canReread(name string) bool {
	info, _ := pipeline.Stat(name)
	return info.Regular && name != pipeline.StdinName && name != "/dev/stdin" && !strings.HasPrefix(name, "/dev/fd/")
}

// sizeOf counts a file that cannot be read as empty.
func (c *command) sizeOf(name string) (size int64, known bool) {
	if name == pipeline.StdinName {
		info := pipeline.InfoOf(c.stdin)
		return info.Size, info.Regular
	}
	info, err := pipeline.Stat(name)
	if err != nil || info.IsDir {
		return 0, true
	}
	return info.Size, info.Regular
}

// eachListed reports whether the list can be read twice, and visit accepted all its files.
func eachListed(list string, opener *verify.Opener, visit func(name string) bool) (ok bool) {
	if !canReread(list) {
		return false
	}
	l, err := opener.Open(list)
	if err != nil {
		return false
	}
	defer l.Close()
	ok = true
	err = l.Read(verify.Visitor{File: func(l verify.Listing) bool { ok = visit(l.Name); return ok }})
	return ok && err == nil
}
