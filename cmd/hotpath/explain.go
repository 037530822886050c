package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/explain"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/render"
)

func newExplainCommand() *cobra.Command {
	var (
		opts   explain.Options
		asJSON bool
		page   string
		top    int
	)
	cmd := &cobra.Command{
		Use:   "explain [-bench RE | -profile FILE] [-tags T] [-json] [-html FILE] [packages]",
		Short: "Say why hot code is slow, and what to do about it",
		Long: `Explain lists what the compiler could not optimise away: calls that are not
inlined, bounds checks, allocations, spills and indirect calls in loops. Each
comes with a remedy. They are ranked by a profile of the benchmarks that -bench
names, or by the one that -profile gives; with neither, those in loops come first.`,
		Example: `  hotpath explain -bench Sum ./blake2s
  hotpath explain -profile cpu.pprof -html report.html ./cmd/server
  GOARCH=arm64 hotpath explain ./...`,
		DisableFlagsInUseLine: true,
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Bench, "bench", "", "run and profile the benchmarks that match `RE`")
	flags.StringVar(&opts.Benchtime, "benchtime", "", "run each benchmark once, for `T` as in go test (default: until there are enough samples)")
	flags.StringVar(&opts.Profile, "profile", "", "read a CPU or heap profile from `FILE`")
	flags.StringVar(&opts.Build.Tags, "tags", "", "build with the comma-separated tags `T`")
	flags.BoolVar(&opts.Build.Tests, "test", false, "include test files, as -bench does")
	flags.BoolVar(&asJSON, "json", false, "print every finding as JSON")
	flags.StringVar(&page, "html", "", "also write a page with source and assembly to `FILE`")
	flags.IntVar(&top, "top", 10, "print the first `N` findings; 0 for all")

	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		for _, name := range []string{"bench", "profile", "html"} {
			if f := flags.Lookup(name); f.Changed && f.Value.String() == "" {
				return fmt.Errorf("-%s is empty", name)
			}
		}
		switch {
		case opts.Bench != "" && opts.Profile != "":
			return errors.New("give -bench or -profile, not both")
		case opts.Benchtime != "" && opts.Bench == "":
			return errors.New("-benchtime needs -bench")
		case top < 0:
			return errors.New("-top is negative")
		}
		opts.Build.Patterns, opts.Build.Progress = patterns, progress.New(cmd.ErrOrStderr())
		r, err := explain.Run(cmd.Context(), opts)
		opts.Build.Progress.Clear()
		if err != nil {
			return err
		}
		for _, warning := range r.Warnings {
			cmd.PrintErrln("hotpath: warning:", warning)
		}
		if asJSON {
			err = printJSON(cmd.OutOrStdout(), r)
		} else {
			err = render.Text(cmd.OutOrStdout(), r, top)
		}
		if err != nil || page == "" {
			return err
		}
		var html bytes.Buffer
		if err := render.HTML(&html, r); err != nil {
			return err
		}
		return os.WriteFile(page, html.Bytes(), 0o666)
	}
	return cmd
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	return encoder.Encode(value)
}
