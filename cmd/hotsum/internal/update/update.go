// Package update brings a list up to date: it audits the list, writes a new one
// from the old one's bytes and the differences, and puts that in its place at once.
package update

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/audit"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

// Accept names the differences that may cost a list its old lines.
type Accept struct{ Changed, Missing bool }

// An Update is one run on one list.
type Update struct {
	Audit  *audit.Audit
	Accept Accept
	// Unaimed says that the user named no directory, so the root is whichever they are in.
	Unaimed bool
	// Uploader, if it has a part size, says that the list holds ETags.
	Uploader etag.Uploader
	// Style and Specs are for a list that has no lines yet.
	Style sumfile.Style
	Specs []algo.Spec

	// List is the old list, or nil if there was none.
	List *verify.List
	// Written says that the list has been replaced.
	Written bool
	// Kept counts the differences that the list does not reflect, by kind.
	Kept map[audit.Kind]int64
	// Guess is the algorithm of new lines, if no old line has borne it out.
	Guess algo.Spec

	replacement *replacement
	form        form
}

// Begin locks the named list, and sees that it can be updated. Audit.Run comes
// next, with u.List, and then Finish. If Begin succeeds, Close must follow.
func (u *Update) Begin(name string, opener *verify.Opener) (err error) {
	if u.replacement, err = newReplacement(name); err != nil {
		return err
	}
	u.Audit.Own = append(u.Audit.Own, pipeline.InfoOf(u.replacement.draft), u.replacement.before)
	u.form.place = names.Here()
	if u.replacement.exists {
		if u.List, err = opener.Open(name); err == nil {
			u.form.list = u.List
			err = u.form.learn(u.Uploader.PartSize != 0)
		}
	}
	if err == nil && u.form.kinds == nil {
		err = u.startAfresh()
	}
	if err != nil {
		u.Close()
	}
	return err
}

// startAfresh has the list written as -r would.
func (u *Update) startAfresh() error {
	if len(u.Specs) == 0 {
		return errors.New("its name speaks of an algorithm that hotsum lacks, or that these options do not suit; choose one with -a")
	}
	for _, spec := range u.Specs {
		only := &sumfile.Candidates{Specs: []algo.Spec{spec}}
		only.Accept(spec)
		u.form.kinds = append(u.form.kinds, kind{only, u.Style})
	}
	if roots := u.Audit.Roots; len(roots) > 0 && strings.HasPrefix(roots[0].Name+"/", "./") {
		u.form.sample = "./"
	}
	return nil
}

// Close gives up the lock, and the draft unless it has become the list.
func (u *Update) Close() {
	if u.List != nil {
		u.List.Close()
	}
	u.replacement.abandon()
}

// Finish writes what the audit has found, if anything. After an error the list is
// as it was, unless Written is set.
func (u *Update) Finish() error {
	if err := u.checkAudit(); err != nil {
		return err
	}
	u.form.settle()
	var old io.Reader = strings.NewReader("")
	if u.List != nil {
		var err error
		if old, err = u.List.Bytes(); err != nil {
			return err
		}
	}
	r := newRewriter(u, newDraft(u.replacement.draft, old))
	if err := r.run(); err != nil || r.draft.edits == 0 {
		return err
	}
	if u.List != nil {
		u.List.Close() // Windows replaces no open file
	}
	if err := r.draft.flush(); err != nil {
		return err
	}
	if err := u.replacement.commit(); err != nil {
		return err
	}
	u.Written = true
	if err := syncName(u.replacement.target); err != nil {
		return fmt.Errorf("the new list may not outlast a power cut: %w", err)
	}
	return nil
}

// checkAudit refuses to go on from an audit that may have looked in the wrong place.
func (u *Update) checkAudit() error {
	a := u.Audit
	switch {
	case len(a.Roots) == 0 || slices.Contains(a.Coverage, audit.Inaccessible) || slices.Contains(a.Coverage, audit.NoFile):
		return errors.New("a directory may be mistyped, or a disk not mounted")
	case a.Verifier.Tally.Uncheckable > 0:
		return errors.New("not all its lines could be checked")
	case a.Found() == 0 && a.Totals[audit.Missing] > 0:
		return errors.New("none of its files was found: run hotsum where the list was made, or remove the list to start afresh")
	case u.Unaimed && a.Coverage[0] == audit.NoListedFile && a.Found() > 0 && a.Totals[audit.Moved] == 0:
		return errors.New("none of its files is under the working directory: name the directories to add")
	case a.Found()+a.Totals[audit.Added]+a.Totals[audit.Linked]+a.Totals[audit.Unreadable] == 0:
		return errors.New("no file was verified")
	case u.List == nil:
		return nil
	}
	// No line has been rejected for this if its file is missing, or has moved or changed.
	var breach error
	for _, k := range u.form.kinds {
		if breach = u.List.Breach(k.spec()); breach == nil {
			break
		}
	}
	return breach
}
