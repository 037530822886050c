package cli

import (
	"fmt"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/update"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

func (c *command) newAudit() (*audit.Audit, *summary) {
	s := c.newSummary(*c.auditList)
	a := &audit.Audit{
		Verifier: s.verifier, Walker: c.newWalker(c.jobs.Drain), Roots: slices.Collect(c.operands), Fail: c.failOn, Note: s.note,
		Own: []pipeline.Info{pipeline.InfoOf(c.out.stdout), pipeline.InfoOf(c.out.stderr)},
	}
	return a, s
}

func (c *command) audit() {
	a, s := c.newAudit()
	defer a.Close()
	if isStdin(c.auditList) {
		a.Own = append(a.Own, pipeline.InfoOf(c.stdin))
	} else {
		for _, name := range []string{*c.auditList, update.DraftOf(*c.auditList)} {
			info, _ := pipeline.Stat(name)
			a.Own = append(a.Own, info)
		}
	}
	list, err := c.newOpener().Open(*c.auditList)
	if err == nil {
		defer list.Close()
		err = a.Run(list)
	}
	switch {
	case c.jobs.Stopped():
		return
	case err != nil:
		c.fail("%s: %s", s.listName, describe(err))
		return
	}
	n := a.Totals
	c.failed = c.failed || n[audit.Added]+n[audit.Changed]+n[audit.Linked]+n[audit.Moved] > 0 || n[audit.Missing] > 0 && !c.ignoreMissing
	c.printDifferences(a, s, list)
	if n[audit.Moved] > 0 { // which says more
		c.failUncovered(a, audit.NoFile, "no file is there")
	} else {
		c.failUncovered(a, audit.NoListedFile, "no listed file is there")
	}
	if a.Found() == 0 {
		c.failQuietly("%s: no file was verified", s.listName)
	}
	c.printTotals(a)
}

// failUncovered names the directories that have no more than the given coverage, but are there.
func (c *command) failUncovered(a *audit.Audit, most audit.Coverage, why string) {
	for i, coverage := range a.Coverage {
		if coverage > audit.Inaccessible && coverage <= most {
			c.failQuietly("%s: %s", quote(a.Roots[i].Name), why)
		}
	}
}

func (c *command) printDifferences(a *audit.Audit, s *summary, list *verify.List) {
	verdicts := map[audit.Kind]string{
		audit.Added: "ADDED", audit.Missing: "MISSING", audit.Changed: "CHANGED", audit.Linked: "CHANGED", audit.Unreadable: "UNREADABLE",
	}
	var line []byte
	for _, d := range a.Differences() {
		switch {
		case c.verbosity == statusOnly, d.Kind == audit.Missing && c.ignoreMissing:
			continue
		case d.Kind == audit.Moved:
			line = sumfile.AppendMove(line[:0], d.Name, d.From)
		default:
			line = sumfile.AppendVerdict(line[:0], d.Name, verdicts[d.Kind])
		}
		c.out.print(line)
	}
	s.print(list)
	if n := a.Totals[audit.Linked]; n > 0 {
		c.remark("%s now reached only through a link, such as %s: to accept that, give --follow", count(n, "listed file is", "listed files are"), quote(a.FirstLink))
	}
	if a.Guessed > 0 {
		c.remark("%s among files of equal contents: which came from which is a guess", count(a.Guessed, "move is", "moves are"))
	}
}

func (c *command) printTotals(a *audit.Audit) {
	c.tellPassedOver(a.Walker)
	n := a.Totals
	if !c.failed && c.verbosity == failuresOnly {
		return
	}
	totals := fmt.Sprintf("%d unchanged, %d added, %d missing, %d changed, %d moved",
		n[audit.Unchanged], n[audit.Added], n[audit.Missing], n[audit.Changed]+n[audit.Linked], n[audit.Moved])
	if n[audit.Unreadable] > 0 {
		totals += fmt.Sprintf(", %d unreadable", n[audit.Unreadable])
	}
	c.remark("%s", totals)
}
