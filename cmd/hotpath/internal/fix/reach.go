package fix

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/cover"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/testbin"
)

// coverTime is long enough for a benchmark that takes its inputs by turns to get round them.
const coverTime = 10 * time.Millisecond

// A decl names a function, or a variable that may hold one, in every version of its file.
type decl struct{ file, name string }

// An extent is the source of a decl.
type extent struct {
	text        string
	first, last int // lines
}

// declarations returns those in a file. Several can have one name, as init does.
func declarations(file string, src []byte) map[decl][]extent {
	fset, found := token.NewFileSet(), map[decl][]extent{}
	syntax, err := parser.ParseFile(fset, file, src, parser.SkipObjectResolution)
	if err != nil { // assembly, or a file that is not there yet
		return nil
	}
	ast.Inspect(syntax, func(n ast.Node) bool {
		d := decl{file: file}
		switch n := n.(type) {
		case *ast.FuncDecl:
			if d.name = n.Name.Name; n.Recv.NumFields() > 0 {
				d.name = types.ExprString(n.Recv.List[0].Type) + "." + d.name
			}
		case *ast.ValueSpec:
			d.name = n.Names[0].Name
		default:
			return true
		}
		from, to := fset.PositionFor(n.Pos(), false), fset.PositionFor(n.End(), false)
		found[d] = append(found[d], extent{string(src[from.Offset:to.Offset]), from.Line, to.Line})
		return false
	})
	return found
}

// changed returns the declarations that differ between two sets of edited files.
func (t *tree) changed(old, now map[string][]byte) (decls []decl) {
	text := func(edited map[string][]byte, file string) []byte {
		if text, ok := edited[file]; ok {
			return text
		}
		return t.files[file]
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))))) {
		if bytes.Equal(text(old, file), text(now, file)) {
			continue
		}
		after := declarations(file, text(now, file))
		for d, before := range declarations(file, text(old, file)) {
			if !slices.EqualFunc(before, after[d], func(a, b extent) bool { return a.text == b.text }) {
				decls = append(decls, d)
			}
		}
	}
	return decls
}

// reaching returns the benchmarks that run code which differs between two sets of edited files.
func (s *session) reaching(old, now map[string][]byte) []*benchmark {
	decls := s.report.tree.changed(old, now)
	return filter(s.benchmarks, func(b *benchmark) bool {
		return slices.ContainsFunc(decls, func(d decl) bool { return b.reaches == nil || b.reaches[d] })
	})
}

// inherit lets the declarations that a round adds count as reached by the
// benchmarks that reach its edits, since those moved code there.
func (s *session) inherit(old, now map[string][]byte) {
	for _, b := range s.reaching(old, now) {
		for _, d := range s.report.tree.changed(now, old) {
			if b.reaches != nil && declarations(d.file, s.report.tree.files[d.file])[d] == nil {
				b.reaches[d] = true
			}
		}
	}
}

// trace finds what each benchmark runs, in a build of the original with coverage.
// A profile would miss what is seldom run. Where it fails or time runs out, a
// benchmark is taken to reach everything.
func (s *session) trace(ctx context.Context) {
	if s.traced || len(s.benchmarks) == 1 {
		return
	}
	s.traced = true
	ctx, cancel := context.WithTimeout(ctx, s.share(surveyShare))
	defer cancel()
	t := tracer{session: s, decls: map[string]map[decl][]extent{}}
	for i, pkg := range s.original.facts.Named() {
		benchmarks := filter(s.benchmarks, func(b *benchmark) bool { return b.pkg == pkg.Path })
		if len(benchmarks) == 0 {
			continue
		}
		binary := testbin.Binary{Path: s.scratch.Join(fmt.Sprintf("cover-%d.test.exe", i)), Dir: pkg.Dir}
		if err := t.tracePackage(ctx, binary, benchmarks); err != nil {
			s.note("What the benchmarks of %s reach is not known in full, so more of them guard each edit: %v", pkg.Path, err)
		}
	}
}

type tracer struct {
	*session
	decls map[string]map[decl][]extent // by file
}

func (t tracer) tracePackage(ctx context.Context, binary testbin.Binary, benchmarks []*benchmark) error {
	t.Progress.Set("finding what the benchmarks of %s reach", benchmarks[0].pkg)
	tool := gocmd.Tool{Dir: t.Dir, Env: t.scratch.Env(), Tags: t.Tags}
	covered := "-coverpkg=" + strings.Join(paths(t.original.facts.Named()), ",")
	if _, err := proc.Output(tool.Command(ctx, "test", "-c", "-vet=off", "-covermode=atomic", covered, "-o", binary.Path, benchmarks[0].pkg)); err != nil {
		return err
	}
	idle, err := t.count(ctx, binary, "^$") // what initialisation and TestMain run
	if err != nil {
		return err
	}
	for _, b := range benchmarks {
		counts, err := t.count(ctx, binary, testbin.Exactly(b.name))
		if err != nil {
			return err
		}
		b.reaches = map[decl]bool{}
		for d, n := range counts {
			b.reaches[d] = n != idle[d]
		}
	}
	return nil
}

// count returns how many blocks of each declaration run, with the benchmarks that match pattern.
func (t tracer) count(ctx context.Context, binary testbin.Binary, pattern string) (map[decl]int, error) {
	data, err := binary.CoverProfile(ctx, pattern, coverTime)
	if err != nil {
		return nil, err
	}
	profiles, err := cover.ParseProfilesFromReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	counts, named := map[decl]int{}, t.original.facts.Named()
	for _, p := range profiles {
		i := slices.Index(paths(named), path.Dir(p.FileName))
		if i < 0 {
			return nil, fmt.Errorf("%s is in no package that was named", p.FileName)
		}
		file := filepath.Join(named[i].Dir, path.Base(p.FileName))
		src := t.report.tree.files[file]
		if t.decls[file] == nil {
			t.decls[file] = declarations(file, src)
		}
		// Under a line directive, a block's line may not say where it is.
		moved := bytes.Contains(src, []byte("//line ")) || bytes.Contains(src, []byte("/*line "))
		for _, block := range filter(p.Blocks, func(b cover.ProfileBlock) bool { return b.Count > 0 }) {
			for d, extents := range t.decls[file] {
				if moved || slices.ContainsFunc(extents, func(e extent) bool { return e.first <= block.StartLine && block.StartLine <= e.last }) {
					counts[d] += block.Count
				}
			}
		}
	}
	return counts, nil
}
