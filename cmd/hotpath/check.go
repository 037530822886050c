package main

import (
	"github.com/spf13/cobra"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/contract"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/progress"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

func newCheckCommand() *cobra.Command {
	var (
		cfg    typed.Config
		asJSON bool
		least  uint
	)
	cmd := &cobra.Command{
		Use:   "check [-tags T] [-min N] [-json] [packages]",
		Short: "Verify the //hotpath: contracts",
		Long: `Check verifies the contracts in the packages and their tests. A contract is a
directive in a function's doc comment, or on the line before a statement:

  //hotpath:inline    every call is inlined
  //hotpath:noalloc   nothing is allocated, here or in what is called
  //hotpath:noescape  no parameter escapes to the heap
  //hotpath:nobounds  no bounds check remains
  //hotpath:nospill   no loop saves or reloads a register

//hotpath:mayalloc marks a rare path, which noalloc then passes over.

The exit status is 0 if all hold, 1 if one is broken or there are fewer than
-min, and 2 if check could not tell.`,
		Example: `  hotpath check ./...
  GOARCH=arm64 hotpath check -tags purego ./...`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().StringVar(&cfg.Tags, "tags", "", "build with the comma-separated tags `T`")
	cmd.Flags().UintVar(&least, "min", 0, "fail if fewer than `N` contracts were checked")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the result as JSON")

	cmd.RunE = func(cmd *cobra.Command, patterns []string) error {
		cfg.Patterns, cfg.Progress = patterns, progress.New(cmd.ErrOrStderr())
		r, err := contract.Check(cmd.Context(), cfg)
		cfg.Progress.Clear()
		if err != nil {
			return err
		}
		if asJSON {
			if err := printJSON(cmd.OutOrStdout(), r); err != nil {
				return err
			}
		} else {
			for _, p := range r.Problems {
				cmd.PrintErrln(p)
			}
			if r.Contracts == 0 && len(r.Problems) == 0 && least == 0 {
				cmd.PrintErrln("hotpath: warning: these packages have no contracts")
			}
			if r.PGO == "off" {
				cmd.PrintErrln("hotpath: judged the build without PGO; for one with it, name a single main package or set GOFLAGS=-pgo=FILE")
			} else if r.PGO != "" {
				cmd.PrintErrln("hotpath: judged the build with the PGO profile", source.Short(r.PGO))
			}
		}
		tooFew := uint(r.Contracts) < least
		if tooFew {
			cmd.PrintErrf("hotpath: checked %s, and -min asks for %d\n", facts.Plural(r.Contracts, "contract"), least)
		}
		switch {
		case r.Has(contract.Invalid):
			return exitStatus(exitUnknown)
		case r.Has(contract.Broken) || tooFew:
			return exitStatus(exitFailed)
		case r.Has(contract.Unproven):
			return exitStatus(exitUnknown)
		}
		return nil
	}
	return cmd
}
