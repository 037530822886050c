package verify

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

var errNotUTF8 = errors.New("the name is not UTF-8: if the list has an older encoding, convert it, as with iconv")

// A finder finds the file that a listed name stands for. It reads the whole
// list a second time only if a name is not found as written.
type finder struct {
	// Base is the list's folder, with its separator, if the names are relative to that.
	Base string
	// Twin is the first file beside the list that has a listed name, but is not the file that was read for it.
	Twin string

	list      *List
	folder    string // of the list, unless that is the working directory
	companion string // the file that the list is named after
	located   bool   // Base is decided
	place     func() names.Place
	dialect   func() *dialect
	claimed   map[tag]tag // the files found by another spelling, and the names that they answer for
	composed  bool        // one of them differs from its name in that way
}

func newFinder(l *List) finder {
	f := finder{list: l, place: sync.OnceValue(names.Here), claimed: map[tag]tag{}}
	f.dialect = sync.OnceValue(func() *dialect { return l.survey(f.place()) })
	if _, isFile := l.source.(fileSource); isFile && l.name != pipeline.StdinName && l.opener.GNU.Algorithm == 0 {
		f.companion = sumfile.CompanionOf(l.name)
		if folder, _ := filepath.Split(l.name); folder != "" && !pipeline.IsSameFile(folder, ".") && folder != "/dev/" && folder != "/dev/fd/" {
			f.folder = folder
		}
	}
	return f
}

func isRelative(name string) bool {
	return name != "" && !os.IsPathSeparator(name[0]) && filepath.VolumeName(name) == ""
}

func under(base, name string) string {
	if base == "" || !isRelative(name) {
		return name
	}
	return base + strings.TrimPrefix(name, "./")
}

// find returns the name of c's file. If there is none, it may have a hint.
func (f *finder) find(c sumfile.Claim) (name string, hint error) {
	if c.Naming == sumfile.Implied || c.Name == pipeline.StdinName && !f.list.opener.Audit {
		return c.Name, nil
	}
	c.Name = pipeline.AsFile(c.Name)
	if !f.located && isRelative(c.Name) {
		f.locate(c)
	}
	name = under(f.Base, c.Name)
	namesake := f.companion != "" && path.Base(strings.ReplaceAll(c.Name, `\`, "/")) == filepath.Base(f.companion)
	if (namesake || !isPlain(c.Name)) && pipeline.IsAbsent(name) {
		if other := f.respell(c, namesake); other != "" {
			name = other
		} else if hint = f.dialect().err; !utf8.ValidString(c.Name) {
			hint = errNotUTF8
		}
	}
	if namesake {
		f.noteTwin(name, f.companion)
	} else if f.folder != f.Base && isRelative(name) {
		f.noteTwin(name, under(f.folder, name))
	}
	return name, hint
}

func (f *finder) noteTwin(name, beside string) {
	if f.Twin == "" && !f.list.opener.Audit && !pipeline.IsAbsent(beside) && name != beside && !pipeline.IsSameFile(name, beside) {
		f.Twin = beside
	}
}

// locate makes the names relative to the list if the working directory has no trace
// of any, and the list's folder has one of the files. Were the names taken one by
// one, the originals beside a list would answer for what a copy lacks.
func (f *finder) locate(first sumfile.Claim) {
	if f.located = true; f.folder == "" || !pipeline.IsAbsent(first.Name) {
		return
	}
	here, beside := false, false
	_, err := f.list.eachLine(func(_ sumfile.Line, c sumfile.Claim) bool {
		spellings := []string{c.Name}
		if !isPlain(c.Name) {
			spellings = append(spellings, f.dialect().spellings(c)...)
		}
		for _, name := range spellings {
			if isRelative(name) && c.Naming != sumfile.Implied {
				here = here || !pipeline.IsAbsent(topOf(name))
				beside = beside || !pipeline.IsAbsent(under(f.folder, name))
			}
		}
		return !here
	})
	if err == nil && beside && !here {
		f.Base = f.folder
	}
}

// topOf returns name up to its first component that is not "..".
func topOf(name string) string {
	name = names.Tidy(name)
	rest := name
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
	}
	top, _, _ := strings.Cut(rest, "/")
	return name[:len(name)-len(rest)+len(top)]
}

// respell returns the file that answers for c's name, which no file has, or "" if there is none.
func (f *finder) respell(c sumfile.Claim, namesake bool) string {
	d := f.dialect()
	for _, other := range d.spellings(c) {
		if name := under(f.Base, other); !pipeline.IsAbsent(name) && !f.isNamed(other) && !f.isNamed(name) && f.claim(name, c.Name) {
			f.composed = f.composed || d.decomposed && norm.NFC.IsNormalString(other) && !norm.NFC.IsNormalString(c.Name)
			return name
		}
	}
	// The list was made where the file was built, and has come along with it.
	if namesake && d.oneFile && !d.exact && c.Naming != sumfile.Escaped && !pipeline.IsAbsent(f.companion) {
		return f.companion
	}
	return ""
}

func (f *finder) isNamed(name string) bool {
	_, named := slices.BinarySearch(f.dialect().named, tagOf(f.place(), name))
	return named
}

// claim reports whether the file answers for no listed name but the written one.
func (f *finder) claim(file, written string) bool {
	key, owner := tagOf(f.place(), file), tagOf(f.place(), written)
	if earlier, taken := f.claimed[key]; taken {
		return earlier == owner
	}
	f.claimed[key] = owner
	return true
}

// Spell returns a name, which is relative to Base, in the list's dialect. It must follow a reading.
func (f *finder) Spell(name string) string {
	if f.composed && norm.NFC.IsNormalString(name) { // or the list would cease to be decomposed
		name = norm.NFD.String(name)
	}
	if sumfile.IsManifest(f.list.name) && !strings.Contains(name, `\`) { // which makes an escaped line
		name = percentEncoder.Replace(name)
	}
	return name
}

// isOnlyName reports whether a line that seems prose is the name of a file, with the marks that go beside a digest.
func (f *finder) isOnlyName(line string) bool {
	name := strings.TrimRight(strings.TrimLeft(line, " \t*"), " \t:=")
	return slices.ContainsFunc([]string{name, under(f.folder, name)}, func(name string) bool {
		info, err := pipeline.Stat(name)
		return err == nil && info.Regular
	})
}
