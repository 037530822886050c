package remedies

import (
	"regexp"
	"strings"
)

var digits = regexp.MustCompile(`^\d+$`)

func useScanBefore(p []byte) bool { return digits.Match(p) }

func splitInPlaceBefore(s string) string { return strings.Split(s, ";")[0] }

func splitInPlaceMissKept(s string) []string { return strings.Split(s, ";") }

func replacerOnceBefore(s string) string { return strings.NewReplacer("<", "&lt;").Replace(s) }

func characterTableBefore(s string) int { return strings.IndexAny(s, ";,") }

var codes = map[string]int{"get": 1, "put": 2}

func switchForMapBefore(s string) int { return codes[s] }

func dropConversionBefore(p []byte) int { return strings.Index(string(p), "://") }

func reserveCapacityMissCapacity(p []byte) int {
	var out []int
	for _, x := range p {
		out = append(out, int(x))
	}
	return cap(out)
}

func useBuilderMissRead(p []byte) int {
	s := "x"
	for range p {
		s += text[:len(s)%9]
	}
	return len(s)
}
