package sumfile

import (
	"errors"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// MaxClaims is the most claims that one line makes.
const MaxClaims = 16

// A Claim is an entry, with the algorithms that may bear it out.
type Claim struct {
	Entry
	Candidates *Candidates
	Naming     Naming
}

// MayBeNoName reports whether c's name could be something else: prose, or two lines that have lost their newline.
func (c Claim) MayBeNoName() bool {
	return c.Naming == Vague || holdsDigest(c.Name) && (strings.Contains(c.Name, "  ") || strings.Contains(c.Name, " *") || strings.Contains(c.Name, ") = "))
}

// A Naming is how a line gives its file's name.
type Naming uint8

// The namings.
const (
	Plain   Naming = iota
	Escaped        // and so exactly
	Implied        // by the list's own name
	Vague          // by words before the digest, which may be no name at all
)

// A Parser reads the lines of one list, in any of the forms that hotsum knows.
type Parser struct {
	Signature Signature

	rules     *Rules
	hint      hint
	companion string           // the file that a line without a name is about
	columns   []algo.Algorithm // of hashdeep's digests, zero where unknown
	sheet     sheet
}

// NewParser returns a Parser for the list of the given name.
func NewParser(listName string, rules *Rules) *Parser {
	return &Parser{rules: rules, hint: hintIn(listName), companion: CompanionOf(listName)}
}

// Parse appends the claims of the next line to dst. They are all about one
// file. There are none, and no error, for a comment or a part of the list's frame.
func (p *Parser) Parse(dst []Claim, whole string) (claims []Claim, err error) {
	whole = p.Signature.unarmour(whole)
	switch line := strings.TrimLeft(whole, blanks); {
	case p.sheet.inCSV(whole) && strings.HasPrefix(whole, ";") && !p.sheet.readHeading(whole): // its first cell is empty
		claims, err = p.parseOne(dst, whole)
	case isComment(line) && !strings.HasPrefix(whole, noDigest) || line == "" || p.readHashdeepHeader(line) || isSizeLine(line):
		return dst, nil
	case strings.Contains(line, "\x00"):
		err = errNUL
	case p.columns != nil && isHashdeepRow(line):
		claims, err = p.parseHashdeepRow(dst, line)
	case hexPrefix(line[:min(len(line), shortestDamaged)]) < shortestDamaged && p.sheet.readHeading(line):
		return dst, nil
	default:
		claims, err = p.parseOne(dst, line)
	}
	switch {
	case err != nil:
		return dst, classify(whole, err)
	case !p.Signature.Present():
		p.Signature.Before++
	case !p.Signature.covers():
		return dst, uncheckable("the line lies outside the signed text")
	}
	return claims, nil
}

// isComment does not let a comment swallow a line that follows a lone CR.
func isComment(line string) bool {
	if line != "" && line[0] != '#' && line[0] != ';' {
		return false
	}
	_, after, _ := strings.Cut(line, "\r")
	return !holdsDigest(after)
}

// parseOne tries the forms that have one digest to a line, the usual ones first.
func (p *Parser) parseOne(dst []Claim, line string) ([]Claim, error) {
	if p.sheet.inCSV(line) {
		c, err := p.claim(p.sheet.parseCSV(line))
		return append(dst, c), damaged(err)
	}
	c, usualErr := p.claim(parseLine(line))
	if usualErr == nil || IsUncheckable(usualErr) {
		if line[0] == '\\' && c.Naming == Plain {
			c.Naming = Escaped
		}
		return append(dst, c), usualErr
	}
	c, err := p.claim(p.sheet.parseRow(line))
	if errors.Is(err, errShape) && !looksLikeChecksum(line) {
		if c, err = p.claim(parseNameFirst(line)); c.Naming == Plain && couldBeProse(c.Name) {
			c.Naming = Vague
		}
	}
	if errors.Is(err, errShape) {
		return nil, usualErr
	}
	return append(dst, c), damaged(err)
}

// claim completes what one of the forms has made of a line.
func (p *Parser) claim(e Entry, err error) (Claim, error) {
	c := Claim{Entry: e}
	if err != nil {
		return c, err
	}
	if c.Name == "" {
		if c.Name, c.Naming = p.companion, Implied; c.Name == "" || len(c.Digest) < shortestUsual {
			return c, errNoName
		}
	}
	if c.Spec.Algorithm != 0 {
		c.Candidates, err = p.rules.Exactly(c.Spec)
	} else {
		c.Candidates, err = p.rules.identify(p.hint, len(c.Digest))
	}
	return c, err
}

// isSizeLine recognises the lines that BSD's distinfo files have beside their digests.
func isSizeLine(line string) bool {
	return (strings.HasPrefix(line, "SIZE (") || strings.HasPrefix(line, "Size (")) && !isMostlyHex(line[strings.LastIndexAny(line, blanks+"=")+1:])
}
