// Package directive is the grammar of the //hotpath: comments, and of the
// //gcassert: ones that stand for contracts. It says what each is and what it is
// on; what that then means is for its users.
package directive

import (
	"bytes"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// The contracts, which hotpath check verifies. A comment may join several with commas.
const (
	Inline   = "inline"
	NoAlloc  = "noalloc"
	NoEscape = "noescape"
	NoBounds = "nobounds"
	NoSpill  = "nospill"

	// MayAlloc promises nothing: it marks a rare path that NoAlloc passes over.
	MayAlloc = "mayalloc"
)

// The directives of hotpath expand. Each has a comment to itself.
const (
	Expand   = "expand" // on a function; the rest are on a loop
	Unroll   = "unroll"
	NoUnroll = "nounroll"
	Vector   = "vector"
)

var (
	contracts  = []string{Inline, NoAlloc, NoEscape, NoBounds, NoSpill, MayAlloc}
	transforms = []string{Expand, Unroll, NoUnroll, Vector}

	// gcassert has that tool's names for contracts.
	gcassert = map[string]string{Inline: Inline, NoEscape: NoEscape, "bce": NoBounds}
)

// A Directive is one comment that is well formed and in its place.
type Directive struct {
	Pos      token.Pos
	Names    []string // hotpath's, also for a gcassert directive
	Args     []string // the new name of an Expand, or the parameters that a NoEscape is limited to
	Gcassert bool

	Decl ast.Decl // the function that it is on, or the declaration around Stmt
	Stmt ast.Stmt // nil if it is on the function; for a directive of loops, the loop without its label

	// Listed says that Stmt is one of a block's or a case's statements, and no clause or part of a header.
	Listed bool
}

// On returns the function or statement that d is on.
func (d Directive) On() ast.Node {
	if d.Stmt != nil {
		return d.Stmt
	}
	return d.Decl
}

// IsContract reports whether d is for hotpath check, and not for hotpath expand.
func (d Directive) IsContract() bool { return !slices.Contains(transforms, d.Names[0]) }

// String returns the comment for d.
func (d Directive) String() string {
	if d.Gcassert {
		return "//gcassert:" + strings.ReplaceAll(strings.Join(d.Names, ","), NoBounds, "bce")
	}
	return strings.Join(append([]string{"//hotpath:" + strings.Join(d.Names, ",")}, d.Args...), " ")
}

// A Set has directives by the function or statement that they are on.
type Set map[ast.Node][]Directive

// Add puts the directives in s.
func (s Set) Add(list ...Directive) {
	for _, d := range list {
		s[d.On()] = append(s[d.On()], d)
	}
}

// Has reports whether a directive of this name is on n.
func (s Set) Has(n ast.Node, name string) bool {
	return slices.ContainsFunc(s[n], func(d Directive) bool { return slices.Contains(d.Names, name) })
}

var (
	mention          = regexp.MustCompile(`(?i)(//|/\*)\s*(hotpath|gcassert)\s*:|//\w+:(` + strings.Join(contracts, "|") + `)`)
	transformMention = regexp.MustCompile(`(?i)hotpath ?: ?(\w+,)*(` + strings.Join(transforms, "|") + `)`)
)

// Mentioned is a quick test of whether Read could find anything in text.
func Mentioned(text []byte) bool { return anyLine(text, mention) }

// TransformMentioned is Mentioned for the directives of hotpath expand.
func TransformMentioned(text []byte) bool { return anyLine(text, transformMention) }

// anyLine tries only the lines that have a comment and a colon, since regexps are slow.
func anyLine(text []byte, re *regexp.Regexp) bool {
	for line := range bytes.Lines(text) {
		if i := bytes.IndexByte(line, '/'); i >= 0 && bytes.IndexByte(line[i:], ':') >= 0 && re.Match(line[i:]) {
			return true
		}
	}
	return false
}
