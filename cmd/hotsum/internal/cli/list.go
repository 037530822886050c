package cli

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A listing is what a list says of one file, in one line or in adjacent ones.
type listing struct {
	name    string // of the file
	written string // in the list
	claims  []sumfile.Claim
	ends    uint32 // has a bit for each claim that is the last of its line
}

// A listReader turns the lists of a run into listings, under the options' rules.
type listReader struct {
	rules     sumfile.Rules
	gnuParser sumfile.GNUParser
	parser    *sumfile.Parser // for the current list, unless under a GNU name
	fromStdin bool
}

var errImproper = errors.New("improperly formatted")

func (o *options) newListReader() *listReader {
	r := &listReader{gnuParser: sumfile.GNUParser{Algorithm: o.gnu}}
	if o.gnu == 0 { // b2sum -c ignores -l
		r.rules = sumfile.Rules{Chosen: o.algorithms, Size: int(o.bits / 8), Keying: o.keying}
	}
	return r
}

// A listVisitor is told of a list's lines, in order, until a function returns false.
type listVisitor struct {
	file   func(listing) bool
	reject func(number int64, err error) bool
}

var errAfterNUL = errors.New("what follows the NUL byte is not checked")

// read joins adjacent lines about one file, so that it is read once. It does not
// if the list is a stream, whose next line may be long in coming.
func (r *listReader) read(name string, source io.Reader, isStream bool, visit listVisitor) error {
	r.fromStdin, r.parser = name == pipeline.StdinName, nil
	if r.gnuParser.Algorithm == 0 {
		r.parser = sumfile.NewParser(name, &r.rules)
	}
	var held listing
	flush := func() bool {
		l := held
		held = listing{}
		return l.claims == nil || visit.file(l)
	}
	lines := sumfile.NewScanner(source)
	lines.AllowCR = r.parser != nil
	for more := true; more && lines.Scan(); {
		switch claims, err := r.parse(lines.Text()); {
		case err != nil:
			more = flush() && visit.reject(lines.Number(), err)
		case len(claims) == 0:
		case held.join(claims):
		default:
			if more = flush(); strings.Contains(lines.Text(), "\x00") {
				more = more && visit.reject(lines.Number(), errAfterNUL)
			}
			held = r.newListing(claims)
			if isStream || r.parser == nil {
				more = more && flush()
			}
		}
	}
	flush()
	return lines.Err()
}

func (r *listReader) parse(line string) (claims []sumfile.Claim, err error) {
	if r.parser != nil {
		claims, err = r.parser.Parse(nil, line)
	} else if e, ok := r.gnuParser.Parse(line); ok {
		claims = []sumfile.Claim{{Entry: e}}
		claims[0].Candidates, err = r.rules.Exactly(e.Spec)
	} else {
		err = errImproper
	}
	if err == nil && r.fromStdin && len(claims) > 0 && claims[0].Name == pipeline.StdinName {
		err = errors.New("it names standard input, which is the list itself")
	}
	return claims, err
}

func (r *listReader) newListing(claims []sumfile.Claim) listing {
	written := strings.Clone(claims[0].Name) // the pipeline weighs the name, not the line that holds it
	l := listing{name: written, written: written, claims: claims[:0]}
	if r.parser != nil {
		l.name = respell(written)
	}
	l.add(claims)
	return l
}

// respell returns name, unless no file has it and one has a name that another program would have meant by it.
func respell(name string) string {
	if readings := sumfile.OtherReadings(name); len(readings) > 0 && isAbsent(name) {
		if i := slices.IndexFunc(readings, func(other string) bool { return !isAbsent(other) }); i >= 0 {
			return readings[i]
		}
	}
	return name
}

// join adds a line's claims if they are about l's file, and fit.
func (l *listing) join(claims []sumfile.Claim) bool {
	fits := l.claims != nil && claims[0].Name == l.written && len(l.claims)+len(claims) <= sumfile.MaxClaims &&
		l.claims[0].Parts == 0 && claims[0].Parts == 0
	// Standard input, named twice for one algorithm, is two readings.
	if fits && l.name == pipeline.StdinName {
		fits = !slices.ContainsFunc(l.claims, func(c sumfile.Claim) bool { return c.Candidates == claims[0].Candidates })
	}
	if fits {
		l.add(claims)
	}
	return fits
}

func (l *listing) add(claims []sumfile.Claim) {
	for _, c := range claims {
		c.Name = l.name
		l.claims = append(l.claims, c)
	}
	l.ends |= 1 << (len(l.claims) - 1)
}

func isAbsent(name string) bool {
	_, err := pipeline.Stat(name)
	return meansAbsent(err)
}

// meansAbsent reports whether err says that no file has, or could have, the name.
func meansAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ENAMETOOLONG)
}
