package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// atomicWrite is the most that a Linux pipe takes in one piece. Writes hold
// whole lines and stay within it, so that the lines of programs that run side
// by side, as under xargs -P, do not mix.
const atomicWrite = 4096

// A console is standard output and standard error. It keeps results, messages
// and the progress line in order and out of each other's way.
type console struct {
	program        string
	stdout, stderr io.Writer

	pending []byte // for stdout
	err     error  // the first from stdout

	mu          sync.Mutex // for the following, and for all writes
	sharedTerm  bool       // stdout may be the terminal that shows the progress line
	statusWidth int        // of the progress line now shown
}

// print queues one or more whole lines for standard output.
func (c *console) print(lines []byte) {
	if len(c.pending)+len(lines) > atomicWrite {
		c.flush()
	}
	c.pending = append(c.pending, lines...)
}

// flush reports whether all output so far has been written.
func (c *console) flush() bool {
	if len(c.pending) > 0 && c.err == nil {
		c.mu.Lock()
		if c.sharedTerm {
			c.drawStatus("")
		}
		_, c.err = c.stdout.Write(c.pending)
		c.mu.Unlock()
	}
	c.pending = c.pending[:0]
	return c.err == nil
}

// warn prints a message on standard error.
func (c *console) warn(format string, args ...any) {
	if c.flush() {
		c.message(fmt.Sprintf(format, args...))
	}
}

func (c *console) message(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drawStatus("")
	fmt.Fprintf(c.stderr, "%s: %s\n", c.program, text)
}

// close ends the output, and reports whether all of it was written. Some file
// systems report a full disk only on closing.
func (c *console) close() bool {
	if closer, ok := c.stdout.(io.Closer); c.flush() && ok {
		c.err = closer.Close()
	}
	if c.err != nil && !isClosedPipe(c.err) {
		c.message("write error: " + describe(c.err))
	}
	return c.err == nil
}

func isClosedPipe(err error) bool {
	const errorBrokenPipe, errorNoData = syscall.Errno(109), syscall.Errno(232)
	if runtime.GOOS == "windows" {
		return errors.Is(err, errorBrokenPipe) || errors.Is(err, errorNoData)
	}
	return errors.Is(err, syscall.EPIPE)
}

// setStatus replaces the progress line. The empty text removes it.
func (c *console) setStatus(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drawStatus(text)
}

// drawStatus uses no escape sequences, so any terminal will do.
func (c *console) drawStatus(text string) {
	if text != "" || c.statusWidth > 0 {
		fmt.Fprintf(c.stderr, "\r%-*s\r", c.statusWidth, text)
		c.statusWidth = len(text)
	}
}

// describe words an error as C programs do, without the operation or the file's name.
func describe(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	text := err.Error()
	if _, ok := errors.AsType[syscall.Errno](err); ok && text != "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text
}

// quote makes a name safe to show in a message.
func quote(name string) string {
	const longest = 4096
	if len(name) > longest {
		return strconv.Quote(name[:80]) + "..."
	}
	switch quoted := strconv.Quote(name); {
	case quoted[1:len(quoted)-1] != strings.ReplaceAll(name, `\`, `\\`) || strings.Contains(name, "'"):
		return quoted
	case name == "" || strings.Contains(name, " "):
		return "'" + name + "'"
	}
	return name
}
