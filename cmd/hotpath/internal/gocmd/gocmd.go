// Package gocmd runs the go command, and reads what go list prints.
package gocmd

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
)

// A Tool is the go command as one build needs it.
type Tool struct {
	Dir  string   // where it runs; "" is the working directory
	Env  []string // added to its environment
	Tags string
}

// Command returns "go verb args...", for a verb that takes build flags.
func (t Tool) Command(ctx context.Context, verb string, args ...string) *exec.Cmd {
	line := []string{verb, "-buildvcs=false"}
	if t.Tags != "" {
		line = append(line, "-tags="+t.Tags)
	}
	return proc.Command(ctx, t.Dir, t.Env, "go", append(line, args...)...)
}

// Getenv returns the go command's values for the named variables.
func (t Tool) Getenv(ctx context.Context, names ...string) (map[string]string, error) {
	out, err := proc.Output(proc.Command(ctx, t.Dir, t.Env, "go", append([]string{"env", "-json"}, names...)...))
	if err != nil {
		return nil, err
	}
	var env map[string]string
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("reading the output of go env: %w", err)
	}
	return env, nil
}

// A Package is a package, or a variant of one, as go list prints it.
type Package struct {
	ImportPath, Name, Dir, ForTest            string
	Standard, DepOnly                         bool
	Module                                    *struct{ Main bool }
	GoFiles, CgoFiles, IgnoredGoFiles, SFiles []string
	TestGoFiles, XTestGoFiles                 []string
	Error                                     *struct{ Err string } // only with -e
}

// ListFlag makes go list print the fields of a Package.
const ListFlag = "-json=ImportPath,Name,Dir,ForTest,Standard,DepOnly,Module," +
	"GoFiles,CgoFiles,IgnoredGoFiles,SFiles,TestGoFiles,XTestGoFiles,Error"

// List runs cmd, a go list with ListFlag, and returns the packages.
func List(cmd *exec.Cmd) ([]Package, error) {
	out, err := proc.Output(cmd)
	if err != nil {
		return nil, err
	}
	var all []Package
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p Package
		if err := decoder.Decode(&p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		all = append(all, p)
	}
	return all, nil
}

// Paths returns the absolute paths of files of p.
func (p Package) Paths(names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, filepath.Join(p.Dir, name))
	}
	return paths
}

// TestFiles returns the absolute paths of the test files, external ones included.
func (p Package) TestFiles() []string { return p.Paths(p.TestGoFiles, p.XTestGoFiles) }
