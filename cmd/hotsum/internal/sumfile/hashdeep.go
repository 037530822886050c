package sumfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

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

// isHashdeepRow is lenient, so that a damaged row is not taken for prose.
func isHashdeepRow(line string) bool {
	word, _ := cutWord(line)
	size, rest, _ := strings.Cut(word, ",")
	digest, _, _ := strings.Cut(rest, ",")
	return isMostlyHex(digest) || size != word && isHex(size) && (digest == "" || isHex(digest) || len(size) >= shortestUsual)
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
