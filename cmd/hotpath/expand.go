package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func newExpandCommand() *cobra.Command {
	var cfg typed.Config
	cmd := &cobra.Command{
		Use:   "expand [-tags T] [packages]",
		Short: "Write the functions marked //hotpath:expand again, unrolled and inlined",
		Long: `Expand writes a generated file for each function whose doc comment has

  //hotpath:expand NAME

The file declares NAME, which behaves the same, with its loops unrolled, its
calls inlined, its tables folded and its arrays turned into variables. What is
left as it is, and why, goes to standard error. On the line before a loop,

  //hotpath:unroll    unrolls it even if that seems to gain nothing
  //hotpath:nounroll  keeps it
  //hotpath:vector    compiles it to assembly that runs several turns at once

It also writes hotpath_expanded_test.go, with which go test fails once the
source of a generated file has changed.

The exit status is 0 if all files are now current, and 2 if not.`,
		Example: `  hotpath expand ./...
  //go:generate hotpath expand`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().StringVar(&cfg.Tags, "tags", "", "build with the comma-separated tags `T`")

	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		cfg.Patterns = patterns
		// A package that calls another's expanded function has types only once that is written.
		written := map[string]bool{}
		for {
			outputs, loadErr := expand.Load(cmd.Context(), cfg)
			before := len(written)
			for _, o := range outputs {
				if written[o.Path] {
					continue
				}
				if err := writeOutput(cmd, o); err != nil {
					return err
				}
				written[o.Path] = true
			}
			if loadErr == nil && len(written) == 0 {
				cmd.PrintErrln("hotpath: warning: these packages have no //hotpath:expand directive")
			}
			if loadErr == nil || len(written) == before {
				return loadErr
			}
		}
	}
	return cmd
}

func writeOutput(cmd *cobra.Command, o *expand.Output) error {
	for _, note := range o.Notes {
		cmd.PrintErrln(note)
	}
	if !o.Stale {
		return nil
	}
	if o.Text == nil {
		cmd.PrintErrf("%s: removed, since its //hotpath:expand directive is gone\n", source.Short(o.Path))
		return os.Remove(o.Path)
	}
	return os.WriteFile(o.Path, o.Text, 0o666)
}
