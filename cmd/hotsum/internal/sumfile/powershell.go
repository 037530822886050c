package sumfile

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// A sheet reads what PowerShell makes of Get-FileHash's results: a table, or CSV.
type sheet struct {
	table     bool     // its heading has been seen
	columns   []string // of CSV, in lower case; nil before its heading
	separator rune
}

// separators are those that Export-Csv and spreadsheets use, by country.
const separators = ",;\t"

func splitCSV(line string, separator rune) []string {
	r := csv.NewReader(strings.NewReader(line))
	r.Comma = separator
	fields, err := r.Read()
	if err != nil {
		return nil
	}
	return fields
}

// readHeading reports whether line belongs to the frame: a heading, the rule under a table's, or an empty row.
func (s *sheet) readHeading(line string) bool {
	if s.table && strings.Trim(line, "-"+blanks) == "" || s.columns != nil && strings.Trim(line, `" `+separators) == "" {
		return true
	}
	line = strings.ToLower(strings.TrimRight(line, blanks))
	if !strings.Contains(line, "hash") || !strings.Contains(line, "path") {
		return false
	}
	if words := strings.Fields(line); !slices.ContainsFunc(words, func(w string) bool { return w != "algorithm" && w != "hash" && w != "path" }) {
		s.table = true
		return true
	}
	for _, separator := range separators {
		fields := splitCSV(line, separator)
		// A checksum line, whatever its name, has a blank after its digest or tag.
		if slices.Contains(fields, "hash") && slices.Contains(fields, "path") && !strings.ContainsAny(fields[0], blanks) && !holdsDigest(line) {
			s.columns, s.separator = fields, separator
			return true
		}
	}
	return false
}

// inCSV reports whether line is a row under a CSV heading.
func (s *sheet) inCSV(line string) bool {
	return s.columns != nil && strings.ContainsRune(line, s.separator)
}

func (s *sheet) parseCSV(line string) (Entry, error) {
	fields := splitCSV(strings.TrimRight(line, " "), s.separator)
	if len(fields) != len(s.columns) {
		return Entry{}, uncheckable("damaged line: the CSV heading has %d columns", len(s.columns))
	}
	field := func(column string) string {
		if i := slices.Index(s.columns, column); i >= 0 {
			return fields[i]
		}
		return ""
	}
	return parseCells(strings.TrimSpace(field("algorithm")), strings.TrimSpace(field("hash")), field("path"))
}

// parseRow reads a row that needs no heading, since it begins with an algorithm. It returns errShape for any other line.
func (s *sheet) parseRow(line string) (Entry, error) {
	line = strings.TrimRight(line, blanks)
	if tag, rest := cutWord(line); algo.Named(tag) != 0 {
		rest = strings.TrimLeft(rest, blanks)
		if digits, name := cutWord(rest); (isMostlyHex(digits) || isCutShort(digits) && hexPrefix(digits) >= shortestDamaged) && name != "" {
			return parseCells(tag, digits, strings.TrimLeft(name, blanks))
		} else if s.table || rest != "" && strings.HasPrefix(line[len(tag):], noDigest) {
			return Entry{}, errBlank
		}
	}
	for _, separator := range separators {
		if tag, _, ok := strings.Cut(line, string(separator)); ok && algo.Named(strings.Trim(tag, `"`)) != 0 {
			if fields := splitCSV(line, separator); len(fields) == 3 && (fields[1] == "" || isMostlyHex(fields[1])) {
				return parseCells(fields[0], fields[1], fields[2])
			}
		}
	}
	return Entry{}, errShape
}

func parseCells(tag, digits, name string) (e Entry, err error) {
	switch e.Name = name; {
	case digits == "":
		return e, errBlank
	case name == "":
		return e, uncheckable("damaged line: %v", errNoName)
	case isCutShort(digits) || isCutShort(name):
		return e, uncheckable("PowerShell has cut the row to fit its window: write the list with Export-Csv")
	case !isHex(digits):
		return e, uncheckable("damaged line: the digest is not hexadecimal")
	}
	if e.Digest, err = decodeDigest(digits); err == nil && tag != "" {
		e.Spec, err = parseTag(tag, len(e.Digest))
	}
	return e, damaged(err)
}

func isCutShort(cell string) bool {
	return strings.HasSuffix(cell, "...") || strings.HasSuffix(cell, "…")
}
