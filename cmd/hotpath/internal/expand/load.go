package expand

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand/record"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// Load returns the files that the packages which cfg names should have, or should
// have no more. If some cannot be expanded, it returns those of the others with the error.
func Load(ctx context.Context, cfg typed.Config) ([]*Output, error) {
	_, outputs, err := load(ctx, cfg)
	return outputs, err
}

// A folder holds a package and its external tests.
type folder struct {
	pkg     *typed.Package
	outputs []*Output
	failed  bool
}

func load(ctx context.Context, cfg typed.Config) (opened []*Package, outputs []*Output, err error) {
	cfg.Tests, cfg.AllowErrors = true, true
	prog, err := typed.Load(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	if files := withoutRenamed(prog, cfg.Overlay); files != nil {
		if cfg.Overlay, err = source.NewOverlay(files); err != nil {
			return nil, nil, err
		}
		defer cfg.Overlay.Close()
		if prog, err = typed.Load(ctx, cfg); err != nil {
			return nil, nil, err
		}
	}
	var errs []error
	folders := map[string]*folder{}
	for _, pkg := range prog.Packages {
		if len(pkg.GoFiles) == 0 && len(pkg.Errors) > 0 {
			errs = append(errs, fmt.Errorf("%s", pkg.Errors[0].Msg))
			continue
		}
		if !slices.ContainsFunc(pkg.GoFiles, func(path string) bool {
			text, err := prog.ReadFile(path)
			return err != nil || Concerns(path, text)
		}) {
			continue
		}
		var more []*Output
		p, err := Open(pkg)
		if err == nil {
			opened = append(opened, p)
			more, err = p.outputs()
		}
		if folders[pkg.Dir] == nil {
			folders[pkg.Dir] = &folder{pkg: pkg}
		}
		f := folders[pkg.Dir]
		f.outputs, f.failed, errs = append(f.outputs, more...), f.failed || err != nil, append(errs, err)
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		errs = append(errs, folders[dir].addTest())
		for _, o := range folders[dir].outputs {
			// Line ends do not count, since a checkout may change them.
			text, err := prog.ReadFile(o.Path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, err)
			} else if o.Stale = !bytes.Equal(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), o.Text); o.Stale || o.Text != nil {
				outputs = append(outputs, o)
			}
		}
	}
	return opened, outputs, errors.Join(errs...)
}

// withoutRenamed returns the files of an overlay that keeps the generated ones out of
// the build where they have a package's old name, or nil if there is no such package.
func withoutRenamed(prog *typed.Program, overlay *source.Overlay) (files map[string][]byte) {
	for _, pkg := range prog.Packages {
		if !slices.ContainsFunc(pkg.Errors, func(err packages.Error) bool { return strings.Contains(err.Msg, "; expected package ") }) {
			continue
		}
		entries, _ := os.ReadDir(pkg.Dir) // Open reports that error
		for _, entry := range entries {
			path := filepath.Join(pkg.Dir, entry.Name())
			if !strings.Contains(entry.Name(), suffix) {
				continue
			}
			if text, _ := prog.ReadFile(path); record.Header(text) != nil {
				if files == nil {
					files = map[string][]byte{}
					maps.Copy(files, overlay.Files())
				}
				files[path] = fmt.Appendf(nil, "%s\n\n//go:build ignore\n\n", record.Header(text))
			}
		}
	}
	return files
}

// addTest adds the test of staleness to the outputs, or its removal once no build has an expanded function.
func (f *folder) addTest() error {
	test := &Output{Path: filepath.Join(f.pkg.Dir, record.TestName)}
	test.Pos = startOf(test.Path)
	text, err := f.pkg.Program.ReadFile(test.Path)
	handWritten := err == nil && record.Header(text) == nil
	if slices.ContainsFunc(f.outputs, func(o *Output) bool { return o.Text != nil }) {
		if handWritten {
			return inTheWay(test.Pos, test.Path)
		} else if test.Text, err = record.Test(f.pkg.Name); err != nil {
			return err
		}
	} else if handWritten || f.failed || f.keepsOthers() {
		return nil
	}
	f.outputs = append(f.outputs, test)
	return nil
}

// keepsOthers reports whether generated files of other builds stay in the folder.
func (f *folder) keepsOthers() bool {
	return slices.ContainsFunc(f.pkg.Program.Packages, func(pkg *typed.Package) bool {
		return pkg.Dir == f.pkg.Dir && slices.ContainsFunc(pkg.IgnoredFiles, func(path string) bool {
			text, _ := pkg.Program.ReadFile(path)
			return Generated(path, text) && !slices.ContainsFunc(f.outputs, func(o *Output) bool { return o.Path == path })
		})
	})
}

var generateLine = regexp.MustCompile(`(?m)^//go:generate\s.*hotpath\S*\s+expand\b`)

// Complete returns what must be written for the packages of the changed files to be
// as hotpath expand leaves them, and to have a //go:generate line that runs it.
func Complete(ctx context.Context, cfg typed.Config, changed []string) (map[string][]byte, error) {
	cfg.Patterns = nil
	for _, path := range changed {
		if dir := filepath.Dir(path); !slices.Contains(cfg.Patterns, dir) {
			cfg.Patterns = append(cfg.Patterns, dir)
		}
	}
	files := map[string][]byte{}
	if len(changed) == 0 {
		return files, nil
	}
	opened, outputs, err := load(ctx, cfg)
	for _, o := range outputs {
		if o.Stale && o.Text != nil {
			files[o.Path] = o.Text
		}
	}
	for _, p := range opened {
		i := slices.IndexFunc(p.requests, func(r request) bool { return slices.Contains(changed, p.FileAt(r.decl.Pos()).Path) })
		if i >= 0 && !slices.ContainsFunc(p.Files, func(f *file) bool { return generateLine.Match(f.Text) }) {
			f := p.FileAt(p.requests[i].decl.Pos())
			files[f.Path] = withGenerateLine(f)
		}
	}
	return files, err
}

// withGenerateLine puts it after the imports of f.
func withGenerateLine(f *file) []byte {
	end := f.Syntax.Name.End()
	for _, decl := range f.Syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			end = decl.End()
		}
	}
	at := int(end - f.Syntax.FileStart)
	at += bytes.IndexByte(f.Text[at:], '\n') + 1
	lineEnd := "\n"
	if bytes.HasSuffix(f.Text[:at], []byte("\r\n")) {
		lineEnd = "\r\n"
	}
	return slices.Concat(f.Text[:at], []byte(lineEnd+"//go:generate hotpath expand"+lineEnd), f.Text[at:])
}
