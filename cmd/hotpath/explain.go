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
	)
	cmd := &cobra.Command{
		Use:   "explain [-bench RE | -profile FILE] [-tags T] [-json] [-html FILE] [packages]",
		Short: "Say why hot code is slow, and what to do about it",
		Long: `Explain says where the time goes: calls that are not inlined, bounds checks,
allocations, spills, indirect calls, the runtime and libraries, slow instructions,
and loops that have a faster form. Where a remedy fits, it shows the code to write.
Findings are ranked by likely gain, from a profile of the benchmarks that -bench
names or the one that -profile gives; with neither, those in loops come first.`,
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
	flags.IntVar(&opts.Top, "top", 10, "print the first `N` findings; 0 for all, noise included")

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
		case opts.Top < 0:
			return errors.New("-top is negative")
		}
		opts.Build.Patterns, opts.Build.Progress = patterns, progress.New(cmd.ErrOrStderr())
		r, err := explain.Run(cmd.Context(), opts)
		opts.Build.Progress.Clear()
		if err != nil {
			return err
		}
		// The page comes first, since a closed pipe ends the process.
		var pageErr error
		if page != "" {
			pageErr = writePage(page, r)
		}
		for _, warning := range r.Warnings {
			cmd.PrintErrln("hotpath: warning:", warning)
		}
		if asJSON {
			return errors.Join(printJSON(cmd.OutOrStdout(), r), pageErr)
		}
		return errors.Join(render.Text(cmd.OutOrStdout(), r), pageErr)
	}
	return cmd
}

func writePage(path string, r *explain.Report) error {
	var html bytes.Buffer
	if err := render.HTML(&html, r); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}

func printJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "\t")
	return encoder.Encode(value)
}
