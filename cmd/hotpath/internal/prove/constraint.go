package prove

import (
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// Cgo is the Constraint of what cgo has made of a file.
const Cgo = "(cgo output)"

// constraintOf returns the condition under which a file is built, from its
// comments and its name, as a //go:build line has it.
func constraintOf(path string, file *ast.File) string {
	var modern, legacy []constraint.Expr
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if x, err := constraint.Parse(comment.Text); err != nil || comment.Pos() > file.Package {
				continue
			} else if constraint.IsGoBuild(comment.Text) {
				modern = append(modern, x)
			} else {
				legacy = append(legacy, x)
			}
		}
	}
	if modern == nil {
		modern = legacy
	}
	var all constraint.Expr
	for _, tag := range nameTags(filepath.Base(path)) {
		modern = append(modern, &constraint.TagExpr{Tag: tag})
	}
	for _, x := range modern {
		if all != nil {
			x = &constraint.AndExpr{X: all, Y: x}
		}
		all = x
	}
	if all == nil {
		return ""
	}
	return all.String()
}

// nameTags returns the system and architecture that a file's name limits it to.
// Only go/build knows which words those are, so it is asked.
func nameTags(name string) []string {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	for n := range min(len(words), 3) {
		context := build.Context{
			BuildTags: slices.Clone(words[len(words)-n:]),
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if match, _ := context.MatchFile("", name); match {
			return context.BuildTags
		}
	}
	return nil
}
