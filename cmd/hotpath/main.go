// Hotpath finds out why hot Go code is slow, and guards that it stays fast.
//
// Usage:
//
//	hotpath explain [-bench RE | -profile FILE] [-tags T] [-json] [-html FILE] [packages]
//	hotpath check   [-tags T] [-min N] [-json] [packages]
//	hotpath compare [-bench RE] [-threshold PERCENT] [-old S] [-new S] [-json] REV [packages]
//	hotpath expand  [-tags T] [packages]
//	hotpath fix     [-bench RE | -profile FILE] [-asm] [-w] [-tags T] [-json] [packages]
//
// The exit status is 0 if all is well, 1 if a contract is broken or a
// benchmark has regressed, and 2 if hotpath could not tell.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
)

const (
	exitFine    = 0
	exitFailed  = 1 // a contract broken, or a regression
	exitUnknown = 2
)

// An exitStatus ends a command that has already said all it has to say.
// Any other error is printed, and means exitUnknown.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// The first signal lets the command clean up; a second one kills it.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "hotpath",
		Short:         "Find out why hot Go code is slow, and guard that it stays fast",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s -help' for usage", err, cmd.CommandPath())
	})
	root.AddCommand(
		newExplainCommand(),
		newCheckCommand(),
		newCompareCommand(),
		newExpandCommand(),
		newFixCommand(),
	)
	for _, cmd := range root.Commands() {
		cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return gocmd.Settle(cmd.Context()) }
	}
	return root
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetArgs(doubleDashes(root, args))
	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitFine
	}
	if ctx.Err() != nil {
		fmt.Fprintln(stderr, "hotpath: interrupted")
		return exitUnknown
	}
	status, said := errors.AsType[exitStatus](err)
	if !said {
		status = exitUnknown
		fmt.Fprintln(stderr, "hotpath:", strings.TrimSpace(err.Error()))
	}
	if status == exitUnknown {
		if advice := (gocmd.Tool{}).Outdated(ctx, runtime.Version()); advice != "" {
			fmt.Fprintln(stderr, "hotpath:", advice)
		}
	}
	return int(status)
}

// doubleDashes rewrites the go command's -flag as cobra's --flag. It leaves
// alone the values of flags, which may themselves start with a dash.
func doubleDashes(root *cobra.Command, args []string) []string {
	out := append([]string{}, args...)
	cmd := root
	if len(args) > 0 {
		if sub, _, err := root.Find(args[:1]); err == nil {
			cmd = sub
		}
	}
	for i := 0; i < len(out) && out[i] != "--"; i++ {
		if !strings.HasPrefix(out[i], "-") || out[i] == "-" || out[i] == "-h" {
			continue
		}
		spelt := strings.TrimPrefix(out[i][1:], "-")
		out[i] = "--" + spelt
		name, _, hasValue := strings.Cut(spelt, "=")
		if f := cmd.Flags().Lookup(name); f != nil && f.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return out
}
