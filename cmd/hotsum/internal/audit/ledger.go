// Package audit keeps the books of a comparison between a list and a tree.
// It reads no files. A file that has not changed costs it only a key.
package audit

import (
	"cmp"
	"iter"
	"path"
	"slices"
)

// A Kind is what became of a file.
type Kind uint8

// The kinds. Of two findings for one listed file, the greater stands.
const (
	Unchanged Kind = iota + 1
	Changed
	Unreadable
	Missing
	Added
	Moved
	kinds
)

// A Digest is the start of a file's digest, which is enough to know it again.
type Digest [32]byte

// DigestOf pads or cuts sum. The zero Digest, for nil, matches nothing.
func DigestOf(sum []byte) (d Digest) {
	copy(d[:], sum)
	return d
}

// A Difference is one line of the report.
type Difference struct {
	Name string
	Kind Kind
	From string // if Moved
}

// A Ledger takes the listed files first, then those found that are not listed.
// The zero value is empty.
type Ledger struct {
	// Totals counts the files of each kind.
	Totals [kinds]int64
	// Guessed counts the moves among files of equal contents, whose pairing cannot be known.
	Guessed int64

	listed  map[Key]Kind
	missing []lost
	others  []finding
}

type lost struct {
	name   string
	digest Digest
}

type finding struct {
	name string
	// An index in missing: at first of the earliest with this file's digest, then of the file's partner.
	origin int32
	kind   Kind
}

// Knows reports whether Listed has been given key.
func (l *Ledger) Knows(key Key) bool { return l.listed[key] != 0 }

// Listed records the state of a listed file. It reports whether the file was
// listed before, and matches one of its listings but not the other.
func (l *Ledger) Listed(key Key, name string, kind Kind, digest Digest) (conflict bool) {
	if l.listed == nil {
		l.listed = make(map[Key]Kind)
	}
	before := l.listed[key]
	if kind > before && (before == 0 || before == Unchanged) {
		if before != 0 {
			l.Totals[before]--
		}
		l.listed[key] = kind
		l.Totals[kind]++
		switch kind {
		case Missing:
			l.missing = append(l.missing, lost{name, digest})
		case Changed:
			l.others = append(l.others, finding{name, -1, Changed})
		}
	}
	return min(before, kind) == Unchanged && max(before, kind) == Changed
}

// Seek reports whether a missing file had the digest.
func (l *Ledger) Seek(digest Digest) bool { return l.origin(digest) >= 0 }

// Seal ends the listed files. Afterwards Knows and Seek may be called at any time, from any goroutine.
func (l *Ledger) Seal() {
	slices.SortFunc(l.missing, func(a, b lost) int {
		if c := slices.Compare(a.digest[:], b.digest[:]); c != 0 {
			return c
		}
		return compareNames(a.name, b.name)
	})
}

func (l *Ledger) origin(digest Digest) int32 {
	i, found := slices.BinarySearchFunc(l.missing, digest, func(m lost, d Digest) int { return slices.Compare(m.digest[:], d[:]) })
	if !found || digest == (Digest{}) {
		return -1
	}
	return int32(i)
}

// Unlisted records a file that the list lacks, with its digest if that is known.
func (l *Ledger) Unlisted(name string, digest Digest) {
	l.others = append(l.others, finding{name, l.origin(digest), Added})
	l.Totals[Added]++
}

func compareNames(a, b string) int {
	return cmp.Or(cmp.Compare(path.Base(a), path.Base(b)), cmp.Compare(a, b))
}

// Close pairs missing files with added ones, completes the totals, and returns the differences by name.
func (l *Ledger) Close() iter.Seq[Difference] {
	l.listed = nil
	slices.SortFunc(l.others, func(a, b finding) int {
		if a.origin != b.origin {
			return cmp.Compare(a.origin, b.origin)
		}
		return compareNames(a.name, b.name)
	})
	taken := make([]bool, len(l.missing))
	for rest := l.others; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].origin == rest[0].origin {
			n++
		}
		if rest[0].origin >= 0 {
			l.pair(rest[:n], taken)
		}
		rest = rest[n:]
	}
	l.others = slices.Grow(l.others, int(l.Totals[Missing]))
	for i, m := range l.missing {
		if !taken[i] {
			l.others = append(l.others, finding{m.name, -1, Missing})
		}
	}
	slices.SortFunc(l.others, func(a, b finding) int { return cmp.Compare(a.name, b.name) })
	return func(yield func(Difference) bool) {
		for _, f := range l.others {
			d := Difference{Name: f.name, Kind: f.kind}
			if f.kind == Moved {
				d.From = l.missing[f.origin].name
			}
			if !yield(d) {
				return
			}
		}
	}
}

// pair matches added files of one digest with the missing ones, each at most
// once: first those that kept their base name, then the rest in order.
func (l *Ledger) pair(added []finding, taken []bool) {
	first := int(added[0].origin)
	end := first + 1
	for end < len(l.missing) && l.missing[end].digest == l.missing[first].digest {
		end++
	}
	for _, sameBase := range []bool{true, false} {
		for a, m := 0, first; a < len(added) && m < end; {
			order := 0
			if sameBase {
				order = cmp.Compare(path.Base(added[a].name), path.Base(l.missing[m].name))
			}
			switch {
			case added[a].kind == Moved || order < 0:
				a++
			case taken[m] || order > 0:
				m++
			default:
				added[a].kind, added[a].origin, taken[m] = Moved, int32(m), true
			}
		}
	}
	moves := int64(min(len(added), end-first))
	l.Totals[Moved] += moves
	l.Totals[Added] -= moves
	l.Totals[Missing] -= moves
	if len(added) > 1 || end-first > 1 {
		l.Guessed += moves
	}
}
