package sumfile

import (
	"errors"
	"fmt"
	"strings"
)

// An UncheckableError is about a line that was meant as a checksum, but whose
// file cannot be verified. Any other error about a line means that it is prose.
type UncheckableError struct{ Reason string }

func (e *UncheckableError) Error() string { return e.Reason }

func uncheckable(format string, args ...any) error {
	return &UncheckableError{fmt.Sprintf(format, args...)}
}

// shortestDamaged is the fewest digits that are taken for the remains of a digest.
const shortestDamaged = 8

// classify makes err, which is about line, an UncheckableError if line looks like a checksum.
func classify(line string, err error) error {
	if _, ok := errors.AsType[*UncheckableError](err); ok || !looksLikeChecksum(line) {
		return err
	}
	word, _ := cutWord(strings.TrimPrefix(line, `\`))
	if bad := hexPrefix(word); errors.Is(err, errShape) && bad < len(word) && isSpoiledHex(word) {
		return uncheckable("damaged line: the digest has %q in place %d", word[bad:bad+1], bad+1)
	}
	return uncheckable("damaged line: %v", err)
}

func looksLikeChecksum(line string) bool {
	const shortestLine = 2*shortestUsual + len(" a")
	word, rest := cutWord(strings.TrimPrefix(line, `\`))
	a, _ := cutTag(word)
	name, opened := strings.CutPrefix(strings.TrimLeft(rest, blanks), "(")
	_, _, tagged := cutTagged(name)
	end := strings.LastIndexByte(line, ')')
	switch {
	case strings.Contains(line, "\x00"): // enough may have been zeroed to hold a line
		return len(line) >= shortestLine
	case opened && a != 0 && (tagged || end < 0): // unlike "MD5 (obsolete):"
		return true
	case end >= 0 && (a != 0 || strings.Contains(line[end:], "=")) && isMostlyHex(line[strings.LastIndexAny(line, blanks+"=)")+1:]):
		return true // the frame of a tagged line has suffered
	case isSpoiledHex(word), len(word) > shortestUsual && strings.HasSuffix(word, "=") && word[0] != '=' && hasMode(rest):
		return true
	case isHex(word) && len(word) >= shortestDamaged && (rest == "" || hasMode(rest)): // unlike a date, or an abbreviated commit
		return strings.Trim(word, "0123456789") != ""
	}
	// A blank has got into the digest.
	second, rest := cutWord(strings.TrimLeft(rest, blanks))
	return isHex(word) && isHex(second) && len(word)+len(second) >= 2*shortestUsual-1 && rest != ""
}

func isSpoiledHex(word string) bool { return isMostlyHex(word) || hexPrefix(word) >= 2*shortestUsual }

// isMostlyHex reports whether word is half a usual digest or more, with at most one wrong character in ten.
func isMostlyHex(word string) bool {
	wrong := 0
	for i := range len(word) {
		wrong += 1 - hexPrefix(word[i:i+1])
	}
	return len(word) >= shortestUsual && 10*wrong <= len(word)
}
