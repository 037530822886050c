package pipeline

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// leaveDescriptors lowers the limit on open files, and returns the function that restores it.
func leaveDescriptors(t *testing.T, free uint64) (restore func()) {
	var limit unix.Rlimit
	f, err := os.Open(os.DevNull)
	if err != nil || unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		t.Fatal("cannot learn the limit:", err)
	}
	lowered := unix.Rlimit{Cur: uint64(f.Fd()) + free, Max: limit.Max}
	f.Close()
	if err := unix.Setrlimit(unix.RLIMIT_NOFILE, &lowered); err != nil {
		t.Fatal(err)
	}
	return func() { _ = unix.Setrlimit(unix.RLIMIT_NOFILE, &limit) }
}

// The limit falls after New has looked, as if a file server had one of its own.
func TestTooManyOpenFiles(t *testing.T) {
	for _, free := range []uint64{1, 3} {
		var restore func()
		hashMany(t, func() *Pipeline {
			p := newPipeline(3, nil)
			restore = leaveDescriptors(t, free)
			return p
		}, func(*Pipeline, int) {})
		restore()
	}

	name, p := writeFile(t, t.TempDir()+"/f", nil), newPipeline(2, nil)
	defer leaveDescriptors(t, 0)()
	j := &Job{Name: name, Specs: md5Only, Done: func(*Job) {}}
	p.Submit(j)
	if p.Close(); !TooManyOpen(j.Err) {
		t.Errorf("with no descriptor at all: %v", j.Err)
	}
}
