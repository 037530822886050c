package sumfile

import (
	"slices"
	"strings"
)

// A Signature is what the lines so far show of OpenPGP's cleartext signature
// framework (RFC 9580, section 7). Nothing here verifies a signature.
type Signature struct {
	// Before counts the checksum lines before any signed message. Later ones that it does not cover are errors.
	Before int64

	messages int
	place    place
}

type place uint8

const (
	outside place = iota
	inHeader
	inText
	inSignature
)

// Present reports whether a signed message has begun.
func (s Signature) Present() bool { return s.messages > 0 }

// CutShort reports whether a signed message has begun and not ended.
func (s Signature) CutShort() bool { return s.place != outside }

// covers reports whether the latest line is signed. Anyone can add a second message to a file.
func (s Signature) covers() bool { return s.place == inText && s.messages == 1 }

// unarmour returns the text that line holds, which is none if it belongs to the frame.
func (s *Signature) unarmour(line string) string {
	switch mark := strings.Trim(line, blanks); {
	case mark == "-----BEGIN PGP SIGNED MESSAGE-----":
		s.place = inHeader
		s.messages++
	case mark == "-----BEGIN PGP SIGNATURE-----" && s.place != outside:
		s.place = inSignature
	case mark == "-----END PGP SIGNATURE-----" && s.place == inSignature:
		s.place = outside
	case s.place == inHeader && mark == "":
		s.place = inText
	case s.place == inHeader && isArmourHeader(mark) && !holdsDigest(mark):
	case s.place == inSignature && (isArmourHeader(mark) || strings.Trim(mark, base64Digits+"=") == ""):
	case s.place == inText:
		return strings.TrimPrefix(line, "- ")
	default:
		return line
	}
	return ""
}

func isArmourHeader(line string) bool {
	key, _, _ := strings.Cut(line, ": ")
	return slices.Contains([]string{"Hash", "Version", "Comment", "Charset", "MessageID", "NotDashEscaped"}, key)
}
