package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare/report"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
)

type compareFlags struct {
	compare.Config
	json, markdown bool
	save           string
}

func newCompareCommand() *cobra.Command {
	var f compareFlags
	cmd := &cobra.Command{
		Use:   "compare [flags] REV [packages]",
		Short: "Tell whether the working tree is faster than a Git revision, and why",
		Long: `Compare builds the revision REV and the working tree, uncommitted edits
included, and runs the tests. It then alternates short runs of each benchmark
until the difference is clear, and lists what the compiler did differently.
With . for REV both sides are the working tree, and -old and -new tell them apart.

The exit status is 1 for a significant regression beyond the threshold or a
new allocation, and 2 if nothing was compared.`,
		Example: `  hotpath compare HEAD
  hotpath compare -bench 'Sum/1K' -counters main ./blake2s
  hotpath compare -new GOAMD64=v3 .
  hotpath compare -new -pgo=cpu.pprof . ./codec`,
		DisableFlagsInUseLine: true,
		RunE:                  f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Bench, "bench", ".", "compare the benchmarks that match `RE`, as in go test")
	flags.Float64Var(&f.Threshold, "threshold", 5, "fail on a regression of more than `PERCENT`")
	flags.StringVar(&f.Tags, "tags", "", "build with these comma-separated `tags`")
	flags.StringVar(&f.Old, "old", "", "build and run the old side with these `settings`: -flag=value and NAME=value")
	flags.StringVar(&f.New, "new", "", "build and run the new side with these `settings`")
	flags.BoolVar(&f.SkipTests, "notest", false, "do not run the tests first")
	flags.BoolVar(&f.Counters, "counters", false, "count instructions, branches and cache misses")
	flags.DurationVar(&f.RunTime, "benchtime", 3*time.Millisecond, "the least length of one run")
	flags.DurationVar(&f.MaxTime, "maxtime", 10*time.Second, "stop sampling a noisy benchmark after this long")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.BoolVar(&f.markdown, "markdown", false, "print Markdown")
	flags.StringVar(&f.save, "save", "", "write the runs to old.txt and new.txt in `DIR`, for benchstat")
	return cmd
}

// validateSampling checks the flags that compare and fix share.
func validateSampling(bench string, threshold float64) error {
	if bench == "" {
		return errors.New("-bench is empty, which matches no benchmark")
	}
	if _, err := regexp.Compile(bench); err != nil {
		return fmt.Errorf("-bench: %w", err)
	}
	if !(threshold >= 0) || math.IsInf(threshold, 0) {
		return fmt.Errorf("-threshold %g: want a percentage of 0 or more", threshold)
	}
	return nil
}

func (f *compareFlags) validate(args []string) error {
	switch {
	case len(args) == 0:
		return errors.New("compare needs a revision: 'hotpath compare HEAD' measures the uncommitted edits")
	case args[0] == compare.WorkingTree && f.Old == f.New:
		return errors.New("with . for the revision both sides are the working tree: give -old or -new to tell them apart, or name a revision")
	case f.json && f.markdown:
		return errors.New("choose one of -json and -markdown")
	case f.RunTime <= 0:
		return fmt.Errorf("-benchtime %v: want a positive duration", f.RunTime)
	case f.MaxTime < 0:
		return fmt.Errorf("-maxtime %v: want a duration of 0 or more", f.MaxTime)
	}
	if err := validateSampling(f.Bench, f.Threshold); err != nil {
		return err
	}
	if f.save != "" { // find out now, not after the measuring
		if info, err := os.Stat(f.save); err == nil && !info.IsDir() {
			return fmt.Errorf("-save %s: not a directory", f.save)
		} else if err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("-save: %w", err)
		}
	}
	return nil
}

func (f *compareFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(args); err != nil {
		return err
	}
	f.Dir, f.Revision, f.Packages = ".", args[0], args[1:]
	if len(f.Packages) == 0 {
		f.Packages = []string{"."}
	}
	f.Progress = progress.New(cmd.ErrOrStderr())
	r, err := compare.Run(cmd.Context(), f.Config)
	if err != nil {
		return err
	}

	write := report.Text
	if f.json {
		write = report.JSON
	} else if f.markdown {
		write = report.Markdown
	}
	err = write(cmd.OutOrStdout(), r)
	if f.save != "" {
		err = errors.Join(err, report.Save(f.save, r))
	}
	if err == nil && r.Regressed {
		return exitStatus(exitFailed)
	}
	return err
}
