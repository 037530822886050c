// Package verify reads checksum lists, finds the files that they name, and tests those.
package verify

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A Listing is what a list says of one file, in one line or in adjacent ones.
type Listing struct {
	Name   string // of the file, from the working directory
	Claims []Claim
	// Hint, if not nil, says why a sound file may have failed.
	Hint error
}

// A Claim is a digest in a list, with the name as it is written there.
type Claim struct {
	sumfile.Claim
	Line sumfile.Span
	// Style is that of the line, if it is Writable. Both are set only in a [List.Edit].
	Style    sumfile.Style
	Writable bool
}

// join adds a line's claims if they are about l's file, and fit.
func (l *Listing) join(claims []Claim) bool {
	fits := l.Claims != nil && claims[0].Name == l.Claims[0].Name && claims[0].Naming == l.Claims[0].Naming &&
		len(l.Claims)+len(claims) <= sumfile.MaxClaims && l.Claims[0].Parts == 0 && claims[0].Parts == 0
	// Standard input, named twice for one algorithm, is two readings.
	if fits && l.Name == pipeline.StdinName {
		fits = !slices.ContainsFunc(l.Claims, func(c Claim) bool { return c.Candidates == claims[0].Candidates })
	}
	if fits {
		l.Claims = append(l.Claims, claims...)
	}
	return fits
}

// An Opener opens the lists of one run, which share what is learnt of their algorithms.
// It and its lists belong to one goroutine.
type Opener struct {
	Rules sumfile.Rules
	// GNU reads the lines, and every name is taken as written, if it has an algorithm.
	GNU sumfile.GNUParser
	// Audit says that a new name is news, and that "-" is a file like any other.
	Audit bool
	Stdin io.Reader
}

// A List is an open checksum file.
type List struct {
	name   string
	opener *Opener
	file   io.Closer
	source source
	parser *sumfile.Parser // of the latest reading; nil under a GNU name
	oddity string
	finder
}

// Open opens the named list, or standard input.
func (o *Opener) Open(name string) (*List, error) {
	l := &List{name: name, opener: o}
	if name == pipeline.StdinName {
		l.file, l.source = io.NopCloser(o.Stdin), newSource(o.Stdin)
	} else if f, err := pipeline.Open(name); err == nil {
		l.file, l.source = f, newSource(f)
	} else {
		return nil, err
	}
	l.finder = newFinder(l)
	return l, nil
}

// Name returns the name by which l was opened.
func (l *List) Name() string { return l.name }

// Close closes the file. What l has learnt stays.
func (l *List) Close() { _ = l.file.Close() }

// Signature describes the list's PGP armour, once it has been read.
func (l *List) Signature() (s sumfile.Signature) {
	if l.parser != nil {
		s = l.parser.Signature
	}
	return s
}

// Oddity is [sumfile.Scanner.Oddity], once the list has been read.
func (l *List) Oddity() string { return l.oddity }

// Breach is [sumfile.Parser.Breach]. It must follow the start of a reading.
func (l *List) Breach(spec algo.Spec) error {
	if l.parser == nil {
		return nil
	}
	return l.parser.Breach(spec)
}

// Bytes returns the list's text from its start.
func (l *List) Bytes() (io.Reader, error) { return l.source.fromStart() }

// A Visitor is told of a list's lines, in order, until a function returns false.
type Visitor struct {
	File func(Listing) bool
	// Reject, if not nil, gets the lines that lead to no verdict.
	Reject func(number int64, err error) bool
}

// ErrAfterNUL is the one rejection of a line that is verified as well.
var ErrAfterNUL = errors.New("what follows the NUL byte is not checked")

var (
	errImproper  = errors.New("improperly formatted")
	errNamesList = &sumfile.UncheckableError{Reason: "it names standard input, which is the list itself"}
	errOnlyName  = &sumfile.UncheckableError{Reason: "the line names a file, but has no digest"}
)

// Read reads the list, once.
func (l *List) Read(visit Visitor) error { return l.read(l.source, false, visit) }

// Edit reads the list from its start, any number of times, and tells the style of each line.
func (l *List) Edit(visit Visitor) error {
	text, err := l.Bytes()
	if err != nil {
		return err
	}
	return l.read(text, true, visit)
}

// read joins adjacent lines about one file, so that it is read once. It does not
// if the list is a stream, whose next line may be long in coming.
func (l *List) read(text io.Reader, styles bool, visit Visitor) error {
	if visit.Reject == nil {
		visit.Reject = func(int64, error) bool { return true }
	}
	if l.opener.GNU.Algorithm == 0 {
		l.parser = sumfile.NewParser(l.name, &l.opener.Rules)
	}
	_, isStream := l.source.(*tape)
	var held Listing
	flush := func() bool {
		listing := held
		held = Listing{}
		return listing.Claims == nil || visit.File(listing)
	}
	scanner, lines := scan(text, l.parser != nil)
	for line := range lines {
		more := true
		switch claims, err := l.parse(line, styles); {
		case err != nil:
			more = flush() && visit.Reject(line.Number, err)
		case len(claims) == 0:
		case held.join(claims):
		default:
			if more = flush(); strings.Contains(line.Text, "\x00") {
				more = more && visit.Reject(line.Number, ErrAfterNUL)
			}
			if held = (Listing{Name: claims[0].Name, Claims: claims}); l.parser != nil {
				held.Name, held.Hint = l.find(claims[0].Claim)
			}
			if isStream || l.parser == nil {
				more = more && flush()
			}
		}
		if !more {
			return nil
		}
	}
	flush()
	l.oddity = scanner.Oddity()
	return scanner.Err()
}

// scan splits text by hotsum's own rules, or else by GNU's.
func scan(text io.Reader, own bool) (*sumfile.Scanner, iter.Seq[sumfile.Line]) {
	s := sumfile.NewScanner(text)
	if s.AllowCR, s.KeepAll = own, own; own {
		return s, sumfile.Unwrapped(s)
	}
	return s, func(yield func(sumfile.Line) bool) {
		for s.Scan() && yield(s.Line()) {
		}
	}
}

func (l *List) parse(line sumfile.Line, styles bool) (claims []Claim, err error) {
	var one [1]sumfile.Claim
	parsed := one[:]
	if l.parser != nil {
		parsed, err = l.parser.Parse(one[:0], line.Text)
	} else if e, ok := l.opener.GNU.Parse(line.Text); ok {
		one[0].Entry = e
		one[0].Candidates, err = l.opener.Rules.Exactly(e.Spec)
	} else {
		err = errImproper
	}
	switch {
	case err != nil && l.parser != nil && !sumfile.IsUncheckable(err) && l.isOnlyName(line.Text):
		return nil, errOnlyName
	case err != nil || len(parsed) == 0:
		return nil, err
	case l.name != pipeline.StdinName || parsed[0].Name != pipeline.StdinName || l.opener.Audit:
	case l.parser == nil:
		return nil, errImproper
	default:
		return nil, errNamesList
	}
	name := strings.Clone(parsed[0].Name) // the pipeline weighs the name, not the line that holds it
	for _, p := range parsed {
		c := Claim{Claim: p, Line: line.Span}
		if c.Name = name; styles {
			c.Style, c.Writable = sumfile.StyleOf(line.Text, p.Entry)
		}
		claims = append(claims, c)
	}
	return claims, nil
}
