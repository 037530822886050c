package audit

import (
	"cmp"
	"iter"
	"path"
	"slices"

	"github.com/hotpath/hotpath/blake2b"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
)

// A Kind is what became of a file.
type Kind uint8

// The kinds. Of two findings for one listed file, the greater stands.
const (
	Unchanged Kind = iota + 1
	Changed
	Linked // reached only through a link, which is a change
	Unreadable
	Missing
	Added
	Moved
	kinds
)

// A fingerprint stands for a digest of any length. The zero value matches nothing.
type fingerprint [32]byte

func fingerprintOf(digest []byte) fingerprint { return blake2b.Sum256(digest) }

// A Difference is one line of the report.
type Difference struct {
	Name string
	Kind Kind
	From string // if Moved

	digest fingerprint
}

// Proves reports whether a move was found by that very digest.
func (d Difference) Proves(digest []byte) bool { return d.digest == fingerprintOf(digest) }

// A Ledger keeps the books of an audit. It takes the listed files first, then those found
// that are not listed. A file that has not changed costs it only a key. The zero value is empty.
type Ledger struct {
	// Totals counts the files of each kind.
	Totals [kinds]int64
	// Guessed counts the moves among files of equal contents, whose pairing cannot be known.
	Guessed int64

	listed  map[names.Key]Kind
	missing []lost
	others  []finding
}

type lost struct {
	name   string
	digest fingerprint
}

type finding struct {
	name string
	// An index in missing: at first of the earliest with this file's digest, then of the file's partner.
	origin int32
	kind   Kind
}

// knows reports whether enter has been given key.
func (l *Ledger) knows(key names.Key) bool { return l.listed[key] != 0 }

// enter records the state of a listed file. It reports whether the file was
// listed before, and matches one of its listings but not the other.
func (l *Ledger) enter(key names.Key, name string, kind Kind, digest fingerprint) (conflict bool) {
	if l.listed == nil {
		l.listed = make(map[names.Key]Kind)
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
		case Changed, Linked, Unreadable:
			l.others = append(l.others, finding{name, -1, kind})
		}
	}
	return min(before, kind) == Unchanged && max(before, kind) == Changed
}

// seek reports whether a missing file had the digest.
func (l *Ledger) seek(digest fingerprint) bool { return l.origin(digest) >= 0 }

// seal ends the listed files. Afterwards knows and seek may be called at any time, from any goroutine.
func (l *Ledger) seal() {
	slices.SortFunc(l.missing, func(a, b lost) int {
		if c := slices.Compare(a.digest[:], b.digest[:]); c != 0 {
			return c
		}
		return compareNames(a.name, b.name)
	})
}

func (l *Ledger) origin(digest fingerprint) int32 {
	i, found := slices.BinarySearchFunc(l.missing, digest, func(m lost, d fingerprint) int { return slices.Compare(m.digest[:], d[:]) })
	if !found || digest == (fingerprint{}) {
		return -1
	}
	return int32(i)
}

// unlisted records a file that the list lacks as Added, with its digest if that is known, or as Unreadable.
func (l *Ledger) unlisted(name string, kind Kind, digest fingerprint) {
	l.others = append(l.others, finding{name, l.origin(digest), kind})
	l.Totals[kind]++
}

func compareNames(a, b string) int {
	return cmp.Or(cmp.Compare(path.Base(a), path.Base(b)), cmp.Compare(a, b))
}

// close pairs missing files with added ones, completes the totals, and sorts the differences by name.
func (l *Ledger) close() {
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
}

// Differences yields the differences by name, each with its index.
func (l *Ledger) Differences() iter.Seq2[int, Difference] {
	return func(yield func(int, Difference) bool) {
		for i := 0; i < len(l.others) && yield(i, l.Difference(i)); i++ {
		}
	}
}

// Difference returns the difference of an index.
func (l *Ledger) Difference(i int) Difference {
	f := l.others[i]
	d := Difference{Name: f.name, Kind: f.kind}
	if f.kind == Moved {
		d.From, d.digest = l.missing[f.origin].name, l.missing[f.origin].digest
	}
	return d
}

// Correct changes the kind of a difference, after a later reading of its file.
func (l *Ledger) Correct(i int, kind Kind) {
	l.Totals[l.others[i].kind]--
	l.Totals[kind]++
	l.others[i].kind = kind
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
