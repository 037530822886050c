package sumfile

import (
	"encoding/base64"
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

// IsUncheckable reports whether err is an UncheckableError.
func IsUncheckable(err error) bool {
	_, ok := errors.AsType[*UncheckableError](err)
	return ok
}

// damaged makes err, which may be nil, an UncheckableError.
func damaged(err error) error {
	if err == nil || IsUncheckable(err) {
		return err
	}
	return uncheckable("damaged line: %v", err)
}

var errBlank = uncheckable("the line has no digest where one belongs")

// noDigest is what rclone writes in place of the shortest digest that it does not know.
const noDigest = "                                "

// shortestDamaged is the fewest digits that are taken for the remains of a digest.
const shortestDamaged = 8

// classify makes err, which is about the whole line, an UncheckableError unless that is prose.
func classify(whole string, err error) error {
	line := strings.TrimLeft(whole, blanks)
	switch {
	case IsUncheckable(err):
		return err
	case looksLikeChecksum(line):
	case holdsDigest(line) || endsInShortDigest(line):
		return uncheckable("the line holds a digest, but in no form that hotsum reads")
	case lacksDigest(whole):
		return errBlank
	default:
		return err
	}
	word, _ := cutWord(strings.TrimPrefix(line, `\`))
	if bad := hexPrefix(word); errors.Is(err, errShape) && bad < len(word) && isSpoiledHex(word) {
		return uncheckable("damaged line: the digest has %q in place %d", word[bad:bad+1], bad+1)
	}
	return damaged(err)
}

// endsInShortDigest recognises a name before a digest that was cut short, or is a CRC.
func endsInShortDigest(line string) bool {
	words := strings.Fields(line)
	return len(words) == 2 && len(words[1]) >= shortestDamaged && isHex(words[1]) && !couldBeProse(words[0])
}

// lacksDigest recognises the line of a program that could not get the digest: rclone,
// which leaves a blank or a word, or a script whose variable was empty.
func lacksDigest(line string) bool {
	text := strings.TrimLeft(line, blanks)
	if strings.HasPrefix(line, noDigest) || strings.HasPrefix(text, "ERROR  ") || strings.HasPrefix(text, "UNSUPPORTED  ") {
		return true
	}
	name := strings.TrimRight(line[min(len("  "), len(line)):], blanks)
	return hasMode(line) && !strings.ContainsAny(name, blanks+":") && strings.ContainsAny(strings.Trim(name, "./"), "./")
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// holdsDigest reports whether anything in line is a digest, in hexadecimal, in groups of that, or in base64.
func holdsDigest(line string) bool {
	notAmong := func(chars string) func(rune) bool {
		return func(c rune) bool { return !strings.ContainsRune(chars, c) }
	}
	width, grouped := 0, 0
	for word := range strings.FieldsFuncSeq(line, notAmong(base64Digits[:62])) {
		if len(word) != width || !isGroup(word) {
			width, grouped = len(word), 0
		}
		if grouped += width; grouped >= 2*shortestUsual && isGroup(word) || holdsHex(word) {
			return true
		}
	}
	// A line of one word could be part of a public key.
	alone := strings.Trim(line, base64Digits+"= ") == "" && !strings.Contains(strings.TrimSpace(line), " ")
	for _, alphabet := range []string{base64Digits, base64Digits[:62] + "-_"} {
		for rest := line; rest != ""; {
			rest = strings.TrimLeftFunc(rest, notAmong(alphabet))
			after := strings.TrimLeft(rest, alphabet)
			if isBase64Digest(rest[:len(rest)-len(after)], strings.HasPrefix(after, "="), alone) {
				return true
			}
			rest = after
		}
	}
	return false
}

// holdsHex reports whether word has most of a usual digest in it.
func holdsHex(word string) bool {
	const most = 3 * shortestUsual / 2
	for rest := word; len(rest) >= most; rest = rest[hexPrefix(rest)+1:] {
		if hexPrefix(rest) >= most {
			return true
		}
	}
	return len(word) >= most && isMostlyHex(word)
}

// isBase64Digest asks more of a word without padding, which could be a path.
func isBase64Digest(word string, padded, alone bool) bool {
	has := func(chars string) bool { return strings.ContainsAny(word, chars) }
	size := base64.RawStdEncoding.DecodedLen(len(word))
	return isUsualSize(size) && base64.RawStdEncoding.EncodedLen(size) == len(word) && has(base64Digits[:26]) && has(base64Digits[26:52]) &&
		(padded || !alone && size >= 32 && has(base64Digits[52:62]))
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
