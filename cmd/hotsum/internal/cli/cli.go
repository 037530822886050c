// Package cli is the hotsum command: its flags, and all that it prints.
package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
)

// A command is one run. One goroutine submits its jobs. Everything that it
// prints or counts happens in the jobs' Done functions or after a Drain, and so in order.
type command struct {
	*options
	stdin  io.Reader
	out    *console
	jobs   *pipeline.Pipeline
	failed bool
}

// Run runs the command line args, which begins with the program's name, and
// returns the exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	program, gnu := "hotsum", algo.Algorithm(0)
	if len(args) > 0 {
		program, gnu = personality(args[0])
		args = args[1:]
	}
	c := &command{stdin: stdin, out: &console{program: program, stdout: stdout, stderr: stderr}}
	var err error
	switch c.options, err = parseOptions(gnu, args); {
	case c.help:
		c.out.print([]byte(helpText(gnu)))
	case c.version:
		c.out.print([]byte(versionText(program)))
	case err != nil:
		c.fail("%v\nTry '%s --help' for more information.", err, program)
	default:
		c.work()
	}
	if !c.out.close() || c.failed {
		return 1
	}
	return 0
}

// personality returns the name to go by, and the algorithm of the GNU program of that name.
func personality(path string) (program string, gnu algo.Algorithm) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
	if gnu = algo.OfProgram(name); gnu != 0 {
		return name, gnu
	}
	return "hotsum", 0
}

func (c *command) work() {
	config := pipeline.Config{
		Workers: c.threads,
		Keying:  c.keying,
		Stdin:   c.stdin,
		Flush: func() {
			if !c.out.flush() {
				c.jobs.Stop()
			}
		},
	}
	if c.namesFile != nil || c.auditList != nil { // an audit keeps its list open while it walks
		config.NameLists = 1
	}
	c.jobs = pipeline.New(config)
	defer c.showProgress()()
	defer c.jobs.Close()
	switch {
	case c.wantETag != nil:
		c.checkGivenETag()
	case c.updating:
		c.updateList()
	case c.auditList != nil:
		c.audit()
	case c.check:
		c.checkLists()
	default:
		c.hashFiles()
	}
}

// fail prints a message and makes the exit status 1.
func (c *command) fail(format string, args ...any) {
	c.out.warn(format, args...)
	c.failed = true
}

// remark prints a message, unless only the exit status is wanted.
func (c *command) remark(format string, args ...any) {
	if c.verbosity != statusOnly {
		c.out.warn(format, args...)
	}
}

// failQuietly is fail, for what --status leaves unsaid.
func (c *command) failQuietly(format string, args ...any) {
	c.remark(format, args...)
	c.failed = true
}

func (c *command) failOn(name string, err error) { c.fail("%s: %s", quote(name), describe(err)) }
