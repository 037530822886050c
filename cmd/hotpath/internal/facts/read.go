package facts

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

const (
	maxLine     = 256 << 20 // -m=2 prints a function's whole body on one line
	maxReported = 40        // lines of errors or of unknown output
)

// A unit is the output of one run of the compiler, while it is being read.
type unit struct {
	prog  *Program
	pkg   *Package
	files map[string]string // absolute paths, by their spelling in the output

	diagnostics
	listing

	recognised bool
	other      []string
}

// read gathers the facts in the go command's standard error, and returns the
// other lines, such as those of errors. If testsFollow, each package with test
// files is compiled with them too, so its plain variant can be passed over.
func (p *Program) read(r io.Reader, testsFollow bool) (other []string, err error) {
	var u *unit
	var header string
	note := func(lines ...string) {
		if len(lines) > 0 && header != "" {
			lines, header = append([]string{header}, lines...), ""
		}
		other = appendFew(other, lines...)
	}
	finish := func() {
		if u == nil {
			return
		}
		note(u.other...)
		// The C compiler's warnings come under a header of their own.
		if u.recognised || !u.pkg.cgo {
			p.Unrecognised = appendFew(p.Unrecognised, u.other...)
		}
		if u.recognised {
			u.pkg.diagnosed = true
			u.analyze()
		}
	}
	quiet := false
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 1<<20), maxLine)
	for lines.Scan() {
		line := lines.Bytes()
		switch {
		case bytes.HasPrefix(line, []byte("# ")):
			finish()
			header = string(line)
			u, quiet = p.startUnit(header[2:], testsFollow), false
		case bytes.HasPrefix(line, []byte("go: ")):
			note(string(line))
		case u != nil:
			if u.readLine(line) {
				u.recognised = true
			} else {
				u.other = appendFew(u.other, string(line))
			}
		case !quiet:
			// Of a unit that is passed over, only errors matter. The compiler
			// stops at those before it gives any diagnostics.
			quiet = bytes.Contains(line, []byte(" inline ")) || bytes.Contains(line, []byte(" size="))
			if !quiet {
				note(string(line))
			}
		}
	}
	finish()
	return other, lines.Err()
}

func appendFew(lines []string, more ...string) []string {
	return append(lines, more[:min(len(more), maxReported-len(lines))]...)
}

// startUnit returns nil if the facts under this header are not needed.
func (p *Program) startUnit(id string, testsFollow bool) *unit {
	path, variant, _ := strings.Cut(id, " ")
	pkg := p.packages[path]
	if pkg == nil {
		return nil
	}
	withTests := variant == "["+strings.TrimSuffix(path, "_test")+".test]" || variant == "["+path+".test]"
	if !withTests && (pkg.diagnosed || testsFollow && pkg.Named && pkg.hasInternalTests()) {
		return nil
	}
	p.cfg.Progress.Set("compiling (%s is done)", path)
	return newUnit(p, pkg)
}

// hasInternalTests reports whether the go command compiles pkg again for its tests.
func (pkg *Package) hasInternalTests() bool {
	for _, file := range pkg.GoFiles {
		if strings.HasSuffix(file, "_test.go") {
			return true
		}
	}
	return pkg.HasTests && pkg.Name == "main"
}

func newUnit(p *Program, pkg *Package) *unit {
	return &unit{prog: p, pkg: pkg, files: map[string]string{}, diagnostics: newDiagnostics(), listing: newListing()}
}

// readLine reports whether it knew what to make of line.
func (u *unit) readLine(line []byte) bool {
	switch {
	case len(line) == 0:
		return true
	case u.table != nil:
		return u.readTableLine(line)
	case line[0] == '\t':
		return u.readListingLine(line)
	}
	text := string(line)
	return u.readTreeLine(text) || u.readDiagnostic(text) || u.readSymbol(text)
}

// intern shares the strings that millions of instructions repeat.
func (p *Program) intern(b []byte) string {
	s, ok := p.strings[string(b)]
	if !ok {
		s = string(b)
		p.strings[s] = s
	}
	return s
}

// file returns the absolute path of a file named in the output.
func (u *unit) file(name string) string {
	path, ok := u.files[name]
	if !ok {
		path = filepath.Clean(name)
		if !filepath.IsAbs(path) && !strings.HasPrefix(path, "<") {
			path = filepath.Join(u.prog.cfg.Dir, path)
		}
		path = u.prog.cfg.Overlay.Original(path)
		u.files[strings.Clone(name)] = path
	}
	return path
}

// position parses file:line or file:line:column. After a //line directive the
// true position may follow in brackets.
func (u *unit) position(text string) (source.Pos, bool) {
	if open := strings.LastIndexByte(text, '['); open > 0 && strings.HasSuffix(text, "]") {
		text = text[:open]
	}
	name, line, ok := cutNumber(text)
	if !ok {
		return source.Pos{}, false
	}
	if shorter, first, ok := cutNumber(name); ok {
		return source.Pos{File: u.file(shorter), Line: first, Col: line}, true
	}
	return source.Pos{File: u.file(name), Line: line}, true
}

func cutNumber(text string) (before string, n int, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 || colon+1 == len(text) || text[colon+1] < '0' || text[colon+1] > '9' {
		return text, 0, false
	}
	n, err := strconv.Atoi(text[colon+1:])
	return text[:colon], n, err == nil
}
