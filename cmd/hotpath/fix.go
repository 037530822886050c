package main

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/fix"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
)

type fixFlags struct {
	fix.Config
	write, json bool
}

func newFixCommand() *cobra.Command {
	var f fixFlags
	cmd := &cobra.Command{
		Use:   "fix [-bench RE | -profile FILE] [-asm] [-w] [-tags T] [-json] [packages]",
		Short: "Try safe rewrites of the hot code, and keep those that gain",
		Long: `Fix profiles the benchmarks and tries each safe rewrite of the hot code. It
keeps one only if the tests pass, the compiler's output shows that it worked,
and a benchmark is faster with none slower. It prints a diff, and on standard
error what each edit gained and why the others were dropped.

With -profile it needs no benchmarks. It then makes only edits that cannot lose
at any input size, runs the tests, and measures nothing.

The exit status is 0 whether or not it found a gain, and 2 if it could not tell.`,
		Example: `  hotpath fix ./codec > faster.patch
  hotpath fix -w -bench Decode -time 10m ./...
  hotpath fix -profile cpu.pprof ./...`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Bench, "bench", ".", "speed up the benchmarks that match `RE`, as in go test")
	flags.StringVar(&f.Profile, "profile", "", "edit the lines that are hot in the CPU or heap profile in `FILE`")
	flags.BoolVar(&f.Assembly, "asm", false, "also try //hotpath:vector, which adds assembly files")
	flags.BoolVar(&f.write, "w", false, "apply the diff")
	flags.StringVar(&f.Tags, "tags", "", "build with the comma-separated tags `T`")
	flags.BoolVar(&f.json, "json", false, "print JSON, with the diff in it")
	flags.Float64Var(&f.Threshold, "threshold", 5, "keep a gain of more than `PERCENT`, if no benchmark loses as much")
	flags.DurationVar(&f.Budget, "time", 150*time.Second, "plan to finish within this long")
	return cmd
}

func (f *fixFlags) run(cmd *cobra.Command, patterns []string) error {
	if err := validateSampling(f.Bench, f.Threshold); err != nil {
		return err
	}
	if f.Budget <= 0 {
		return fmt.Errorf("-time %v: want a positive duration", f.Budget)
	}
	switch changed := cmd.Flags().Changed; {
	case changed("profile") && f.Profile == "":
		return errors.New("-profile is empty")
	case changed("profile") && changed("bench"):
		return errors.New("give -bench or -profile, not both")
	}
	f.Patterns, f.Progress = patterns, progress.New(cmd.ErrOrStderr())
	r, err := fix.Run(cmd.Context(), f.Config)
	if err != nil {
		return err
	}
	// The result took minutes, so it is printed even if it cannot be applied.
	finish := r.Stale
	if f.write {
		finish = r.Write
	}
	finishErr := finish()
	cmd.PrintErr(r.Summary())
	if r.Written {
		cmd.PrintErrf("Wrote %s.\n", facts.Plural(len(r.Files), "file"))
	}
	if f.json {
		err = printJSON(cmd.OutOrStdout(), r)
	} else {
		_, err = io.WriteString(cmd.OutOrStdout(), r.Diff)
	}
	return errors.Join(finishErr, err)
}
