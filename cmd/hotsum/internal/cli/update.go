package cli

import (
	"slices"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/update"
)

// updateList prints only once the list is written, so that a closed pipe cannot come between.
func (c *command) updateList() {
	a, s := c.newAudit()
	defer a.Close()
	u := &update.Update{Audit: a, Accept: c.accept, Unaimed: c.noOperands, Uploader: c.uploader(), Style: c.style, Specs: c.specsOfNewList()}
	err := u.Begin(*c.auditList, c.newOpener())
	if err == nil {
		defer u.Close()
		err = a.Run(u.List)
	}
	if c.jobs.Stopped() {
		return
	} else if err != nil {
		c.fail("%s: not updated: %s", s.listName, describe(err))
		return
	}
	if err = u.Finish(); c.jobs.Stopped() {
		return
	}
	u.Close()
	c.printDifferences(a, s, u.List)
	c.failUncovered(a, audit.NoFile, "no file is there")
	switch {
	case err != nil && u.Written:
		c.fail("%s: %v", s.listName, err)
	case err != nil:
		c.fail("%s: not updated: %s", s.listName, describe(err))
	default:
		c.tellKept(u, s.listName)
	}
	c.printTotals(a)
}

func (c *command) tellKept(u *update.Update, listName string) {
	if u.Guess != (algo.Spec{}) {
		c.remark("%s: no old line matched, so the new ones are %v by a guess: if the list has another algorithm, a key or a salt, they are unlike the rest", listName, u.Guess)
	}
	if c.ignoreMissing {
		delete(u.Kept, audit.Missing)
	}
	if n := u.Kept[audit.Changed]; n > 0 {
		c.remark("%s: kept the old digest of %s; to record the new, give --accept changed", listName, count(n, "changed file", "changed files"))
	}
	if n := u.Kept[audit.Missing]; n > 0 {
		c.remark("%s: kept %s; to drop what is gone, give --accept missing", listName, count(n, "missing file", "missing files"))
	}
	c.failed = c.failed || len(u.Kept) > 0
}

// specsOfNewList follows -a, and else the list's name. It returns nil if that cannot be done.
func (c *command) specsOfNewList() []algo.Spec {
	if c.algorithms != nil {
		return c.specs(c.algorithms)
	}
	named, err := sumfile.AlgorithmOf(*c.auditList)
	specs := c.specs(nil)
	if named != 0 {
		specs = c.specs([]algo.Algorithm{named})
	}
	if err != nil || slices.ContainsFunc(specs, func(spec algo.Spec) bool { _, err := spec.New(c.keying); return err != nil }) {
		return nil
	}
	return specs
}
