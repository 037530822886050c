package sumfile

import (
	"encoding/hex"
	"iter"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
)

// parseNameFirst reads "NAME DIGEST" and "NAME: DIGEST", and what gpg prints:
// "NAME: GROUPS", "NAME: ALGORITHM = GROUPS", and for standard input "GROUPS".
// It returns errShape for any other line.
func parseNameFirst(line string) (e Entry, err error) {
	line = strings.TrimRight(line, blanks)
	cut := strings.LastIndexAny(line, ":=") + 1
	digits, grouped := ungroup(line[cut:])
	if !grouped {
		cut = strings.LastIndexAny(line, blanks) + 1
		digits = line[cut:]
	}
	if e.Digest, err = hex.DecodeString(digits); err != nil || !isUsualSize(len(e.Digest)) {
		return Entry{}, errShape
	}
	e.Name = strings.TrimRight(line[:cut], blanks)
	if before, ok := strings.CutSuffix(e.Name, " ="); ok {
		e.Name = before
		if colon := strings.LastIndexByte(before, ':'); grouped && colon >= 0 {
			e.Name = before[:colon]
			e.Spec, err = parseTag(strings.Trim(before[colon+1:], blanks), len(e.Digest))
		}
	} else {
		e.Name = strings.TrimSuffix(e.Name, ":")
	}
	if e.Name = strings.TrimRight(e.Name, blanks); e.Name == "" && cut > 0 {
		return Entry{}, errShape
	}
	return e, err
}

// couldBeProse reports whether what came before a digest may be a label or a sentence, and no name.
func couldBeProse(name string) bool {
	return algo.Named(name) != 0 || strings.ContainsAny(name, blanks) || !strings.ContainsAny(name, "./-_")
}

// ungroup joins hexadecimal digits that come in equal groups of 2, 4 or 8.
func ungroup(s string) (digits string, ok bool) {
	var joined strings.Builder
	width := 0
	for group := range strings.FieldsSeq(s) {
		if !isGroup(group) || width != 0 && len(group) != width {
			return "", false
		}
		width = len(group)
		joined.WriteString(group)
	}
	return joined.String(), width != 0
}

func isGroup(s string) bool { return (len(s) == 2 || len(s) == 4 || len(s) == 8) && isHex(s) }

// Unwrapped yields the lines of s, and joins those over which gpg has spread one digest.
// It waits for the next line only after one that may go on.
func Unwrapped(s *Scanner) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var held Line
		for s.Scan() {
			line := s.Line()
			if held.Text != "" && goesOn(held.Text, line.Text) {
				held.Text += " " + line.Text
				held.End, held.Next = line.End, line.Next
				continue
			}
			if held.Text != "" && !yield(held) {
				return
			}
			if held = (Line{}); mayGoOn(line.Text) {
				held = line
			} else if !yield(line) {
				return
			}
		}
		if held.Text != "" {
			yield(held)
		}
	}
}

func mayGoOn(line string) bool {
	if hexPrefix(line[:min(len(line), shortestUsual)]) == shortestUsual { // as most do
		return false
	}
	line = strings.Trim(line, blanks)
	if word, rest := cutWord(strings.TrimPrefix(line, `\`)); isComment(line) || isHex(word) && (hasMode(rest) || len(word) >= shortestUsual) {
		return false
	}
	_, grouped := ungroup(line[strings.LastIndexAny(line, ":=")+1:])
	return grouped || strings.HasSuffix(line, ":")
}

// goesOn reports whether next holds more of the digest that line has begun, or is about to.
func goesOn(line, next string) bool {
	begun := line[strings.LastIndexAny(line, ":=")+1:]
	if tag, rest, ok := strings.Cut(next, " = "); ok && strings.Trim(begun, blanks) == "" && !strings.Contains(tag, ":") {
		next = rest
	}
	digits, ok := ungroup(begun + " " + next)
	return ok && len(digits) <= 2*algo.MaxSize && strings.Trim(next, blanks) != ""
}
