package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/hotpath/hotpath/dev/gen/emit"
)

const root = "../.."

var generateOnce = sync.OnceValues(func() ([]emit.File, error) { return generate(root) })

func generated(t *testing.T) []emit.File {
	t.Helper()
	files, err := generateOnce()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestCommittedOutputIsCurrent(t *testing.T) {
	for _, f := range generated(t) {
		committed, err := os.ReadFile(filepath.Join(root, f.Path))
		if err != nil || !bytes.Equal(committed, f.Data) {
			t.Errorf("%s is missing or stale: run go run ./dev/gen", f.Path)
		}
	}
}

var (
	xmmOperand  = regexp.MustCompile(`\bX\d+\b`)
	wideOperand = regexp.MustCompile(`\b[YZ]\d+\b`)
)

// transitionFaults returns what in one function could cost an SSE/AVX
// transition: a legacy SSE instruction beside VEX ones, or a return with the
// upper halves of the registers dirty.
func transitionFaults(function string) []string {
	var legacy, faults []string
	usesVEX, previous := false, ""
	wide := wideOperand.MatchString(function)
	for line := range strings.Lines(function) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || strings.HasPrefix(line, "//"):
			continue
		case strings.HasPrefix(line, "V"):
			usesVEX = true
		case strings.HasPrefix(line, "SHA") && !wide && strings.Contains(function, "VZEROUPPER"):
			// It has no other encoding, and is safe while the upper halves are clean.
		case xmmOperand.MatchString(line):
			legacy = append(legacy, line)
		case line == "RET" && wide && previous != "VZEROUPPER" && previous != "VZEROALL":
			faults = append(faults, "RET without VZEROUPPER")
		}
		previous = line
	}
	if usesVEX {
		faults = append(faults, legacy...)
	}
	return faults
}

func TestAVXKernelsHoldNoLegacySSE(t *testing.T) {
	planted := "\tVPXOR Y0, Y0, Y0\n\tMOVQ AX, X1\n\tRET\n"
	if got := transitionFaults(planted); len(got) != 2 {
		t.Fatalf("found %q in a function with two faults", got)
	}
	for _, f := range generated(t) {
		if !strings.HasSuffix(f.Path, "_amd64.s") {
			continue
		}
		for _, function := range strings.Split(string(f.Data), "\nTEXT ")[1:] {
			name, _, _ := strings.Cut(function, "(")
			for _, fault := range transitionFaults(function) {
				t.Errorf("%s: %s: %s", f.Path, name, fault)
			}
		}
	}
}
