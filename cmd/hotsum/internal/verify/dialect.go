package verify

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A dialect is what a whole list shows of the way in which it spells names.
type dialect struct {
	manifest bool // of BagIt
	// exact says that a name has no other spelling, unless the list is decomposed. So it is in an
	// audit of a list that hotsum could have written: there a new spelling is a move.
	exact bool
	// A list that has names of both kinds comes from a system that tells them apart.
	composed, decomposed bool
	oneFile              bool

	named []tag // every name in the list, in order of their tags
	err   error // why nothing is known
}

// A tag is half a key. Two names that share one only lose their other spellings.
type tag uint64

func tagOf(place names.Place, name string) tag {
	key := place.Key(name)
	return tag(binary.LittleEndian.Uint64(key[:]))
}

// eachLine reads the list from its start, apart from any reading that is under way.
func (l *List) eachLine(visit func(sumfile.Line, sumfile.Claim) bool) (*sumfile.Scanner, error) {
	text, err := l.Bytes()
	if err != nil {
		return nil, err
	}
	parser := sumfile.NewParser(l.name, &l.opener.Rules)
	scanner, lines := scan(text, true)
	var claims []sumfile.Claim
	for line := range lines {
		if claims, _ = parser.Parse(claims[:0], line.Text); len(claims) > 0 && !visit(line, claims[0]) {
			break
		}
	}
	return scanner, scanner.Err()
}

func (l *List) survey(place names.Place) *dialect {
	d := &dialect{manifest: sumfile.IsManifest(l.name)}
	own := true
	scanner, err := l.eachLine(func(line sumfile.Line, c sumfile.Claim) bool {
		if own {
			style, ok := sumfile.StyleOf(line.Text, c.Entry)
			own = ok && !style.Upper && !style.Bare && line.Next-line.End <= int64(len("\n"))
		}
		d.composed = d.composed || !norm.NFD.IsNormalString(c.Name)
		d.decomposed = d.decomposed || !norm.NFC.IsNormalString(c.Name)
		d.named = append(d.named, tagOf(place, c.Name))
		return true
	})
	if err != nil {
		return &dialect{err: err}
	}
	slices.Sort(d.named)
	d.named = slices.Compact(d.named)
	d.oneFile = len(d.named) == 1
	d.exact = l.opener.Audit && own && scanner.Oddity() == "" && !d.manifest
	return d
}

var (
	percentDecoder = strings.NewReplacer("%25", "%", "%0A", "\n", "%0a", "\n", "%0D", "\r", "%0d", "\r")
	percentEncoder = strings.NewReplacer("%", "%25", "\n", "%0A", "\r", "%0D")
)

const padding = " \t\r"

// isPlain reports whether no dialect spells name in another way, as is true of most.
func isPlain(name string) bool {
	for i := range len(name) {
		if c := name[i]; c >= utf8.RuneSelf || c == '\\' || c == '%' {
			return !strings.ContainsAny(name, `\%`) && utf8.ValidString(name) && !isPadded(name) && norm.NFD.IsNormalString(name) && norm.NFC.IsNormalString(name)
		}
	}
	return !isPadded(name)
}

func isPadded(name string) bool {
	return name == "" || strings.IndexByte(padding, name[0]) >= 0 || strings.IndexByte(padding, name[len(name)-1]) >= 0
}

// spellings returns what else the writer of the list may have meant by c's name.
func (d *dialect) spellings(c sumfile.Claim) (others []string) {
	if c.Naming == sumfile.Escaped || d.err != nil {
		return nil
	}
	name := c.Name
	add := func(other string) {
		if name = other; other != c.Name && other != "" && other != "-" && !slices.Contains(others, other) { // "-" would be standard input
			others = append(others, other)
		}
	}
	if !d.exact {
		// hotsum and GNU escape a backslash that is part of a name, so a bare one is Windows'.
		add(strings.ReplaceAll(strings.Trim(name, padding), `\`, "/"))
	}
	if d.manifest {
		add(percentDecoder.Replace(name))
	}
	switch {
	case d.decomposed && !d.composed:
		add(norm.NFC.String(name))
	case d.composed && !d.decomposed && !d.exact:
		add(norm.NFD.String(name))
	}
	return others
}
