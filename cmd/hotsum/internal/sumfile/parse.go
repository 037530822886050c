package sumfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// A Claim is an entry, with the algorithms that may bear it out.
type Claim struct {
	Entry
	Candidates *Candidates
}

// A Parser reads the lines of one list, in any of the forms that hotsum knows.
type Parser struct {
	rules     *Rules
	hint      hint
	companion string // the file that a line without a name is about

	columns []algo.Algorithm // of hashdeep's digests, zero where unknown
	armour  armour

	// Signed reports whether the lines so far hold the start of a clearsigned message.
	Signed bool
	// Outside counts the checksum lines that no such message covers.
	Outside int64
}

// An armour is a place in OpenPGP's cleartext signature framework (RFC 9580, section 7).
type armour uint8

const (
	outside armour = iota
	inHeader
	inText
	inSignature
)

// NewParser returns a Parser for the list of the given name.
func NewParser(listName string, rules *Rules) *Parser {
	return &Parser{rules: rules, hint: hintIn(listName), companion: companionOf(listName)}
}

// Parse appends the claims of the next line to dst. They are all about one
// file. There are none, and no error, for a comment or a part of the list's frame.
func (p *Parser) Parse(dst []Claim, line string) ([]Claim, error) {
	line = strings.TrimLeft(p.unarmour(line), blanks)
	var claims []Claim
	var err error
	switch {
	case line == "" || line[0] == '#' || line[0] == ';' || p.readHashdeepHeader(line) || isSizeLine(line):
		return dst, nil
	case strings.Contains(line, "\x00"):
		err = errNUL
	case p.columns != nil && isHashdeepRow(line):
		claims, err = p.parseHashdeepRow(dst, line)
	default:
		claims, err = p.parseOne(dst, line)
	}
	if err != nil {
		return dst, classify(line, err)
	}
	if p.armour != inText {
		p.Outside++
	}
	return claims, nil
}

func (p *Parser) parseOne(dst []Claim, line string) (_ []Claim, err error) {
	var c Claim
	if c.Entry, err = parseLine(line); err != nil {
		return nil, err
	}
	if c.Name == "" {
		if c.Name = p.companion; c.Name == "" || len(c.Digest) < shortestUsual {
			return nil, errNoName
		}
	}
	if c.Spec.Algorithm != 0 {
		c.Candidates, err = p.rules.Exactly(c.Spec)
	} else {
		c.Candidates, err = p.rules.identify(p.hint, len(c.Digest))
	}
	return append(dst, c), err
}

// isSizeLine recognises the lines that BSD's distinfo files have beside their digests.
func isSizeLine(line string) bool {
	return strings.HasPrefix(line, "SIZE (") || strings.HasPrefix(line, "Size (")
}

// unarmour returns the text that line holds, which is none if it belongs to a PGP signature.
func (p *Parser) unarmour(line string) string {
	switch mark := strings.Trim(line, blanks); {
	case mark == "-----BEGIN PGP SIGNED MESSAGE-----":
		p.armour, p.Signed = inHeader, true
	case mark == "-----BEGIN PGP SIGNATURE-----" && p.armour != outside:
		p.armour = inSignature
	case mark == "-----END PGP SIGNATURE-----" && p.armour == inSignature:
		p.armour = outside
	case p.armour == inHeader && isArmourHeader(mark):
	case p.armour == inSignature && (isArmourHeader(mark) || !strings.ContainsAny(mark, blanks)):
	case p.armour == inHeader || p.armour == inText:
		p.armour = inText
		return strings.TrimPrefix(line, "- ")
	default:
		return line
	}
	return ""
}

func isArmourHeader(line string) bool {
	key, _, ok := strings.Cut(line, ": ")
	return ok && !strings.ContainsAny(key, blanks+"(")
}

// readHashdeepHeader takes the columns from "%%%% size,md5,sha256,filename".
func (p *Parser) readHashdeepHeader(line string) bool {
	header, ok := strings.CutPrefix(strings.TrimRight(line, blanks), "%%%% ")
	if !ok {
		return false
	}
	names := strings.Split(header, ",")
	if len(names) < 3 || len(names) > MaxClaims+2 || names[0] != "size" || names[len(names)-1] != "filename" {
		return header == "HASHDEEP-1.0"
	}
	p.columns = nil
	for _, name := range names[1 : len(names)-1] {
		p.columns = append(p.columns, algo.Named(name))
	}
	return true
}

// MaxClaims is the most claims that one line makes.
const MaxClaims = 16

// isHashdeepRow is lenient, so that a damaged row is not taken for prose.
func isHashdeepRow(line string) bool {
	word, _ := cutWord(line)
	size, rest, _ := strings.Cut(word, ",")
	digest, _, _ := strings.Cut(rest, ",")
	return isMostlyHex(digest) || size != word && isHex(size) && (isHex(digest) || len(size) >= shortestUsual)
}

// parseHashdeepRow leaves out the digests that cannot be checked, if any other can.
// It has no use for the size: a file of another size has another digest.
func (p *Parser) parseHashdeepRow(dst []Claim, line string) ([]Claim, error) {
	fields := strings.SplitN(line, ",", len(p.columns)+2)
	if len(fields) < len(p.columns)+2 || slices.Contains(fields, "") {
		return nil, uncheckable("damaged line: hashdeep's header has %d columns", len(p.columns)+2)
	}
	claims, refusal := dst, errors.New("hotsum computes none of this hashdeep list's algorithms")
	for i, a := range p.columns {
		if a == 0 {
			continue
		}
		c := Claim{Entry: Entry{Name: fields[len(fields)-1], Spec: a.Full()}}
		var err error
		if c.Digest, err = decodeDigest(fields[1+i]); err != nil || len(c.Digest) != c.Spec.Size {
			return nil, uncheckable("damaged line: the %v digest is not %d hexadecimal digits", a, 2*c.Spec.Size)
		}
		if c.Candidates, err = p.rules.Exactly(c.Spec); err != nil {
			refusal = err
			continue
		}
		claims = append(claims, c)
	}
	if len(claims) == len(dst) {
		return nil, uncheckable("%v", refusal)
	}
	return claims, nil
}
