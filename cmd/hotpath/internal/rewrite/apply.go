package rewrite

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
)

// Conflicts reports whether c and d cannot both be applied.
func (c *Candidate) Conflicts(d *Candidate) bool {
	if c.pkg != d.pkg {
		return false
	}
	for name, text := range c.created {
		if other, ok := d.created[name]; ok && !bytes.Equal(text, other) {
			return true
		}
	}
	// Each was proved safe for the code that it serves as that stands.
	if c.From.Compare(d.To) < 0 && d.From.Compare(c.To) < 0 {
		return true
	}
	return slices.ContainsFunc(c.edits, func(a edit) bool {
		return slices.ContainsFunc(d.edits, func(b edit) bool { return a.start < b.end && b.start < a.end })
	})
}

// Apply returns, by absolute path, the contents of the files that the candidates
// change or create. It writes nothing. Those of one package must come from one
// call of Find. Declarations that change are formatted; the rest stay as they are.
func Apply(candidates ...*Candidate) (map[string][]byte, error) {
	files := map[string][]byte{}
	changes := map[*token.File]*change{}
	for i, c := range candidates {
		if j := slices.IndexFunc(candidates[:i], c.Conflicts); j >= 0 {
			return nil, fmt.Errorf("%s at %v conflicts with %s at %v", c.ID, c.From, candidates[j].ID, candidates[j].From)
		}
		maps.Copy(files, c.created)
		changeAt := func(pos token.Pos) *change {
			file := c.pkg.Fset.File(pos)
			if changes[file] == nil {
				changes[file] = &change{file: file, src: c.pkg.sources[file.Name()], imports: map[string]string{}}
				for _, syntax := range c.pkg.Syntax {
					if syntax.FileStart <= pos && pos <= syntax.FileEnd {
						changes[file].syntax = syntax
					}
				}
			}
			return changes[file]
		}
		for _, e := range c.edits {
			if ch := changeAt(e.start); !slices.Contains(ch.edits, e) { // a helper is added once
				ch.edits = append(ch.edits, e)
			}
		}
		for _, spec := range c.imports {
			changeAt(spec.at).imports[spec.path] = spec.name
		}
	}
	for file, ch := range changes {
		text, err := ch.apply()
		if err != nil {
			return nil, fmt.Errorf("rewriting %s: %w", file.Name(), err)
		}
		files[file.Name()] = text
	}
	return files, nil
}

// A change is all that is to be done to one file.
type change struct {
	file    *token.File
	syntax  *ast.File
	src     []byte
	edits   []edit
	imports map[string]string // names by path
}

func (ch *change) apply() ([]byte, error) {
	ch.addImports()
	crlf := bytes.Contains(ch.src, []byte("\r\n"))
	edited := splice(ch.src, ch.file, ch.edits, crlf)

	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, ch.file.Name(), edited, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	file := fset.File(syntax.FileStart)
	var formatted []edit
	for _, decl := range syntax.Decls {
		text := edited[file.Offset(decl.Pos()):file.Offset(decl.End())]
		if bytes.Contains(ch.src, text) {
			continue
		}
		const header = "package p\n\n" // with which imports are sorted too
		if text, err = format.Source(append([]byte(header), text...)); err != nil {
			return nil, err
		}
		formatted = append(formatted, replace(decl, string(bytes.TrimSpace(text[len(header):]))))
	}
	return splice(edited, file, formatted, crlf), nil
}

// addImports puts the new imports first in the file's first declaration of
// imports, which is where those of the standard library go.
func (ch *change) addImports() {
	var specs string
	for _, importPath := range slices.Sorted(maps.Keys(ch.imports)) {
		specs += "\n"
		if name := ch.imports[importPath]; name != path.Base(importPath) {
			specs += name + " "
		}
		specs += strconv.Quote(importPath)
	}
	if specs == "" {
		return
	}
	insert := func(at token.Pos, text string) { ch.edits = append(ch.edits, edit{at, at, text}) }
	first, _ := ch.syntax.Decls[0].(*ast.GenDecl)
	switch {
	case first == nil || first.Tok != token.IMPORT:
		insert(afterComment(ch.syntax, ch.file, ch.src, ch.syntax.Name.End()), "\n\nimport ("+specs+"\n)")
	case first.Lparen.IsValid():
		insert(first.Lparen+1, specs+";")
	default:
		spec := first.Specs[0].(*ast.ImportSpec)
		end := spec.End()
		if spec.Comment != nil {
			end = spec.Comment.End()
		}
		insert(spec.Pos(), "("+specs+"\n")
		insert(end, "\n)")
	}
}

// splice applies edits that do not overlap.
func splice(src []byte, file *token.File, edits []edit, crlf bool) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var out []byte
	done := 0
	for _, e := range edits {
		text := bytes.ReplaceAll([]byte(e.text), []byte("\r\n"), []byte("\n"))
		if crlf {
			text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		}
		out = append(append(out, src[done:file.Offset(e.start)]...), text...)
		done = file.Offset(e.end)
	}
	return append(out, src[done:]...)
}
