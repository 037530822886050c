package catalogue

import (
	"bytes"
	"cmp"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/edge"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/prove"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Conflicts reports whether c and d cannot both be applied.
func (c *Candidate) Conflicts(d *Candidate) bool {
	if c.in.pass != d.in.pass {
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
		return slices.ContainsFunc(d.edits, func(b edit) bool { return a != b && a.start < b.end && b.start < a.end })
	})
}

// Apply returns, by absolute path, the contents of the files that the candidates
// change or create. It writes nothing. Those of one package must come from one
// call of Find. Declarations that change are formatted; the rest stay as they are.
func Apply(candidates ...*Candidate) (map[string][]byte, error) {
	files := map[string][]byte{}
	changes := map[*prove.File]*change{}
	for i, c := range candidates {
		if j := slices.IndexFunc(candidates[:i], c.Conflicts); j >= 0 {
			return nil, fmt.Errorf("%s at %v conflicts with %s at %v", c.ID, c.From, candidates[j].ID, candidates[j].From)
		}
		maps.Copy(files, c.created)
		changeAt := func(pos token.Pos) *change {
			file := c.in.FileAt(pos)
			if changes[file] == nil {
				changes[file] = &change{pkg: c.in.Package, File: file, imports: map[string]string{}}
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
			return nil, fmt.Errorf("rewriting %s: %w", file.Path, err)
		}
		files[file.Path] = text
	}
	return files, nil
}

// A change is all that is to be done to one file.
type change struct {
	*prove.File
	pkg     *prove.Package
	edits   []edit
	imports map[string]string // names by path
}

func (ch *change) apply() ([]byte, error) {
	ch.changeImports()
	crlf := bytes.Contains(ch.Text, []byte("\r\n"))
	edited := splice(ch.Text, ch.Syntax.FileStart, ch.edits, crlf)

	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, ch.Path, edited, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	file := fset.File(syntax.FileStart)
	unchanged := map[string]bool{}
	for _, decl := range ch.Syntax.Decls {
		unchanged[ch.pkg.Source(decl)] = true
	}
	var formatted []edit
	for _, decl := range syntax.Decls {
		text := edited[file.Offset(decl.Pos()):file.Offset(decl.End())]
		if unchanged[string(text)] {
			continue
		} else if group, ok := decl.(*ast.GenDecl); ok && len(bytes.Fields(text)) == 3 && len(group.Specs) == 0 { // "var ( )": edits have emptied it
			emptied := wholeLines(&prove.File{Text: edited, Syntax: syntax}, decl.Pos(), decl.End())
			if group.Doc != nil { // which must not become that of the next
				emptied = edit{group.Doc.End(), decl.End(), ""}
			}
			formatted = append(formatted, emptied)
			continue
		}
		const header = "package p\n\n" // with which imports are sorted too
		if text, err = format.Source(append([]byte(header), text...)); err != nil {
			return nil, err
		}
		formatted = append(formatted, replace(decl, string(bytes.TrimSpace(text[len(header):]))))
	}
	return splice(edited, syntax.FileStart, formatted, crlf), nil
}

// changeImports drops the imports whose last use the edits take away, and puts the new
// ones first in the file's first declaration of imports, where those of the standard library go.
func (ch *change) changeImports() {
	var added string
	for _, importPath := range slices.Sorted(maps.Keys(ch.imports)) {
		added += "\n"
		if name := ch.imports[importPath]; name != path.Base(importPath) {
			added += name + " "
		}
		added += strconv.Quote(importPath)
	}
	var edits []edit
	for _, decl := range ch.Syntax.Decls {
		imports, ok := decl.(*ast.GenDecl)
		if !ok || imports.Tok != token.IMPORT {
			break
		}
		unused := slices.DeleteFunc(slices.Clone(imports.Specs), ch.staysUsed)
		end := afterComment(ch.pkg, imports.End())
		switch {
		case added == "" && len(unused) == len(imports.Specs):
			edits = append(edits, wholeLines(ch.File, imports.Pos(), end))
		case imports.Lparen.IsValid():
			if added != "" {
				edits = append(edits, edit{imports.Lparen + 1, imports.Lparen + 1, added + ";"})
			}
			for _, spec := range unused {
				edits = append(edits, wholeLines(ch.File, spec.Pos(), afterComment(ch.pkg, spec.End())))
			}
		case added != "" && len(unused) == 0:
			edits = append(edits, edit{imports.Pos(), end, "import (" + added + "\n" + ch.pkg.Text(imports.Specs[0].Pos(), end) + "\n)"})
		case added != "" && len(ch.imports) == 1:
			edits = append(edits, edit{imports.Pos(), end, "import " + added[1:]})
		case added != "":
			edits = append(edits, edit{imports.Pos(), end, "import (" + added + "\n)"})
		}
		added = ""
	}
	if at := afterComment(ch.pkg, ch.Syntax.Name.End()); len(ch.imports) == 1 && added != "" {
		edits = append(edits, edit{at, at, "\n\nimport " + added[1:]})
	} else if added != "" {
		edits = append(edits, edit{at, at, "\n\nimport (" + added + "\n)"})
	}
	ch.edits = append(ch.edits, edits...)
}

// staysUsed reports whether the file needs an import after the edits.
func (ch *change) staysUsed(spec ast.Spec) bool {
	name := ch.pkg.Info.PkgNameOf(spec.(*ast.ImportSpec))
	uses, dot := ch.pkg.Uses(name), name.Name() == "."
	imported := func(word string) bool { return token.IsExported(word) && name.Imported().Scope().Lookup(word) != nil }
	if dot {
		for n := range ch.pkg.Find(ch.Syntax).All((*ast.Ident)(nil)) {
			if obj := ch.pkg.Info.Uses[n.Syntax().(*ast.Ident)]; obj != nil && obj.Parent() == name.Imported().Scope() && n.Role() != edge.SelectorExpr_Sel {
				uses = append(uses, n)
			}
		}
	}
	if len(uses) == 0 || slices.ContainsFunc(uses, func(use typed.Node) bool {
		return !slices.ContainsFunc(ch.edits, func(e edit) bool { return e.start <= use.Syntax().Pos() && use.Syntax().Pos() < e.end })
	}) {
		return true
	}
	return slices.ContainsFunc(ch.edits, func(e edit) bool {
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile("", -1, len(e.text)), []byte(e.text), nil, 0)
		for last, named := token.ILLEGAL, false; last != token.EOF; {
			_, next, text := s.Scan()
			if named && next == token.PERIOD || dot && next == token.IDENT && last != token.PERIOD && imported(text) {
				return true
			}
			last, named = next, next == token.IDENT && text == name.Name() && last != token.PERIOD
		}
		return false
	})
}

// wholeLines returns the edit that deletes from start to end, with the separator and the blank lines that are then needless.
func wholeLines(file *prove.File, start, end token.Pos) edit {
	before, after := string(file.Text[:start-file.Syntax.FileStart]), string(file.Text[end-file.Syntax.FileStart:])
	rest := strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(after, " \t;"), "\r"), "\n")
	if strings.HasSuffix(strings.ReplaceAll(before[max(0, len(before)-4):], "\r", ""), "\n\n") {
		rest = strings.TrimLeft(rest, "\r\n")
	}
	return edit{start, end + token.Pos(len(after)-len(rest)), ""}
}

// splice applies edits that do not overlap to src, which starts at base.
func splice(src []byte, base token.Pos, edits []edit, crlf bool) []byte {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end)) })
	var out []byte
	var done token.Pos
	for _, e := range edits {
		text := bytes.ReplaceAll([]byte(e.text), []byte("\r\n"), []byte("\n"))
		if crlf {
			text = bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))
		}
		out = append(append(out, src[done:e.start-base]...), text...)
		done = e.end - base
	}
	return append(out, src[done:]...)
}
