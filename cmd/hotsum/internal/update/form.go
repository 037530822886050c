package update

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
)

// A form is the way in which a list is written.
type form struct {
	list   *verify.List // nil if there is none yet
	place  names.Place
	kinds  []kind // of the lines that a new file gets
	sample string // a name in the list
	crlf   bool
}

// A kind is a line's algorithm and style.
type kind struct {
	candidates *sumfile.Candidates
	style      sumfile.Style
}

// spec is sure only once the audit is over.
func (k kind) spec() algo.Spec { return append(k.candidates.Proven(), k.candidates.Specs[0])[0] }

// isGuess reports whether the list's lines may have another algorithm, or a key, for all that the audit has shown.
func (k kind) isGuess() bool {
	return k.candidates.Proven() == nil && (k.candidates.Blind || k.spec().Algorithm.Adjustable())
}

// learn reads the list, and refuses one that an update could harm.
func (f *form) learn(etags bool) error {
	var refusal error
	prose := false
	err := f.list.Edit(verify.Visitor{
		File: func(l verify.Listing) bool {
			for _, c := range l.Claims {
				refusal = cmp.Or(refusal, f.add(c, etags))
			}
			return refusal == nil
		},
		Reject: func(number int64, err error) bool {
			// Its file would seem new, and be recorded as good whatever has become of it.
			if prose = true; sumfile.IsUncheckable(err) {
				refusal = fmt.Errorf("line %d cannot be checked, so mend or remove it first: %w", number, err)
			}
			return refusal == nil
		},
	})
	switch {
	case f.list.Signature().Present():
		return errors.New("it is signed, and a change would break the signature")
	case err != nil || refusal != nil:
		return cmp.Or(err, refusal)
	case f.list.Oddity() != "":
		return fmt.Errorf("it %s, which hotsum cannot write", f.list.Oddity())
	case prose && f.kinds == nil:
		return errors.New("it has text, but no checksum lines")
	}
	return nil
}

func (f *form) add(c verify.Claim, etags bool) error {
	switch {
	case !c.Writable:
		return fmt.Errorf("line %d has a form that hotsum cannot write", c.Line.Number)
	case c.Parts > 0 && !etags:
		return fmt.Errorf("line %d is an ETag, so give the part size with --etag", c.Line.Number)
	case c.Style.Tagged && etags:
		return fmt.Errorf("line %d is tagged, and so no ETag", c.Line.Number)
	}
	f.sample = c.Name
	if ending := c.Line.Next - c.Line.End; ending > 0 {
		f.crlf = ending == int64(len("\r\n"))
	}
	f.kinds = slices.DeleteFunc(f.kinds, func(k kind) bool { return k.candidates == c.Candidates })
	f.kinds = append(f.kinds, kind{c.Candidates, c.Style})
	return nil
}

// settle leaves one kind for each algorithm: the latest in the list.
func (f *form) settle() {
	for i := 0; i < len(f.kinds); {
		if slices.ContainsFunc(f.kinds[i+1:], func(later kind) bool { return later.spec() == f.kinds[i].spec() }) {
			f.kinds = slices.Delete(f.kinds, i, i+1)
		} else {
			i++
		}
	}
}

// write returns a file's name, as an audit reports it, in the way of the listed name like.
func (f *form) write(name, like string, style sumfile.Style) string {
	base := ""
	if f.list != nil {
		base = f.list.Base
	}
	written := name
	switch absolute := filepath.ToSlash(f.place.Absolute(name)); {
	case filepath.IsAbs(like) && f.list != nil:
		if !filepath.IsAbs(name) && pipeline.IsSameFile(absolute, name) {
			written = absolute
		}
	case base != "" || filepath.IsAbs(name) && f.list != nil:
		relative, err := filepath.Rel(f.place.Absolute(base), absolute)
		if written = absolute; err == nil && (filepath.IsLocal(relative) || !filepath.IsAbs(name)) && pipeline.IsSameFile(base+relative, name) {
			written = filepath.ToSlash(relative)
		}
	}
	// After one blank, these would be read as a mode or a tag.
	ambiguous := style.Bare && strings.ContainsAny(written[:1], " *?") || written == pipeline.StdinName
	if !filepath.IsAbs(written) && (ambiguous || strings.HasPrefix(like, "./") && !strings.HasPrefix(written, "../")) {
		written = "./" + written
	}
	if f.list != nil {
		written = f.list.Spell(written)
	}
	return written
}
