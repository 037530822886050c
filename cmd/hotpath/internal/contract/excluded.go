package contract

import (
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/expand"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/typed"
)

// noteExcluded reports the contracts in files that are not part of this build.
// Their directives must be right all the same.
func (k *checker) noteExcluded(cfg typed.Config) error {
	var files []string
	listed := map[string]bool{}
	for _, pkg := range k.prog.Named() {
		files, listed[pkg.Dir] = append(files, pkg.IgnoredGoFiles...), true
	}
	for _, pattern := range cfg.Patterns {
		root, ok := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
		if root = k.directory(cfg.Dir, root); !ok || root == "" {
			continue
		}
		more, err := unlistedFiles(root, listed)
		if err != nil {
			return err
		}
		files = append(files, more...)
	}
	slices.Sort(files)
	for _, file := range slices.Compact(files) {
		if text, _ := cfg.Overlay.ReadFile(file); expand.Generated(file, text) { // its source speaks for it
			continue
		}
		contracts, problems, expands := readContracts(file, k.prog.Source.Lines(file))
		if expands.File != "" {
			const message = "unchecked: build constraints exclude this file, which has a function to expand"
			problems = append(problems, newProblem(Unchecked, expands, message))
		}
		if len(contracts) > 0 {
			message := fmt.Sprintf("unchecked: build constraints exclude this file, which has %s", facts.Plural(len(contracts), "contract"))
			problems = append(problems, newProblem(Unchecked, contracts[0].directive, message))
		}
		k.report.Problems = append(k.report.Problems, problems...)
	}
	return nil
}

// directory returns the one that a relative path or an import path stands for, or "".
func (k *checker) directory(workDir, path string) string {
	if build.IsLocalImport(path) {
		dir, _ := filepath.Abs(filepath.Join(workDir, path))
		return dir
	} else if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	for _, pkg := range k.prog.Named() {
		if rest, ok := strings.CutPrefix(pkg.Path+"/", path+"/"); ok {
			return filepath.Join(pkg.Dir, strings.Repeat("../", strings.Count(rest, "/")))
		}
	}
	return ""
}

// unlistedFiles returns the Go files under root that are not in a listed
// directory. A pattern with "..." passes in silence over a package whose files
// are all excluded.
func unlistedFiles(root string, listed map[string]bool) (files []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		name := entry.Name()
		hidden := name[0] == '.' || name[0] == '_'
		if !entry.IsDir() {
			if !hidden && filepath.Ext(name) == ".go" && !listed[filepath.Dir(path)] {
				files = append(files, path)
			}
			return nil
		}
		if _, err := os.Stat(filepath.Join(path, "go.mod")); err == nil || hidden || name == "testdata" || name == "vendor" {
			return filepath.SkipDir
		}
		return nil
	})
	return files, err
}
