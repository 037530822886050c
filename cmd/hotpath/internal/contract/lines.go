package contract

import (
	"bytes"
	"context"
	"go/scanner"
	"go/token"
	"maps"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// A lineMap has, by path, the files whose //line directives are turned off for
// the check. With them on, the compiler could give a statement's code any
// position, that of another function included.
type lineMap map[string]*token.File

// loadWithTrueLines is facts.Load for a build in which the positions in the
// packages named are the true ones. The caller closes the overlay.
func loadWithTrueLines(ctx context.Context, cfg typed.Config) (*facts.Program, lineMap, *source.Overlay, error) {
	prog, err := facts.Load(ctx, cfg)
	if err != nil {
		return nil, nil, nil, err
	}
	lines, files := lineMap{}, map[string][]byte{}
	maps.Copy(files, cfg.Overlay.Files())
	for _, pkg := range prog.Packages {
		// The go command refuses an overlay in the module cache.
		if !pkg.Named || !pkg.Local && strings.Contains(pkg.Dir, "@") {
			continue
		}
		for _, path := range pkg.GoFiles {
			src, err := cfg.Overlay.ReadFile(path)
			if err != nil {
				return nil, nil, nil, err
			}
			if plain, file := withoutLineDirectives(path, src); file != nil {
				files[path], lines[path] = plain, file
			}
		}
	}
	if len(lines) == 0 {
		return prog, nil, nil, nil
	}
	if cfg.Overlay, err = source.NewOverlay(files); err != nil {
		return nil, nil, nil, err
	}
	prog, err = facts.Load(ctx, cfg)
	return prog, lines, cfg.Overlay, err
}

// withoutLineDirectives makes plain comments of the directives in src, and moves
// nothing. The token.File still obeys them, and is nil if there are none.
func withoutLineDirectives(path string, src []byte) ([]byte, *token.File) {
	if !bytes.Contains(src, []byte("//line ")) && !bytes.Contains(src, []byte("/*line ")) {
		return src, nil
	}
	file, plain := token.NewFileSet().AddFile(path, -1, len(src)), bytes.Clone(src)
	var s scanner.Scanner
	s.Init(file, src, nil, scanner.ScanComments)
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if tok == token.COMMENT && strings.HasPrefix(text[2:], "line ") {
			plain[file.Offset(pos)+2] = 'L'
		}
	}
	return plain, file
}

// restore moves p to where the directives say, as go vet would report it.
func (m lineMap) restore(p *Problem) {
	file := m[p.File]
	if file == nil || p.Line < 1 || p.Line > file.LineCount() {
		return
	}
	at := file.Position(file.LineStart(p.Line) + token.Pos(p.Column-1))
	if p.File, p.Line = at.Filename, at.Line; at.Column > 0 {
		p.Column = at.Column
	}
}
