package gocmd

import (
	"context"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/proc"
)

var field = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)

// Fields splits text as the go command splits GOFLAGS: at spaces, except
// within quotes that enclose a whole field.
func Fields(text string) []string {
	fields := field.FindAllString(text, -1)
	for i, f := range fields {
		if len(f) > 1 && (f[0] == '"' || f[0] == '\'') && f[len(f)-1] == f[0] {
			fields[i] = f[1 : len(f)-1]
		}
	}
	return fields
}

// Join is the reverse of Fields.
func Join(fields []string) string {
	quoted := slices.Clone(fields)
	for i, f := range quoted {
		if len(strings.Fields(f)) > 1 && strings.Contains(f, "'") {
			quoted[i] = `"` + f + `"`
		} else if len(strings.Fields(f)) > 1 {
			quoted[i] = "'" + f + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Flag splits a field such as --tags=a into "tags" and "a".
func Flag(field string) (name, value string) {
	name, value, _ = strings.Cut(strings.TrimLeft(field, "-"), "=")
	return name, value
}

// Talkative reports whether a field of GOFLAGS changes only what the go command prints.
func Talkative(field string) bool {
	name, _ := Flag(field)
	return name == "v" || name == "x" || name == "json" || name == "work"
}

// Settle changes this process's environment so that every child behaves the
// same, whoever starts it and in whichever directory: temporary directories
// become absolute, and GOFLAGS loses the flags that garble the output.
func Settle(ctx context.Context) error {
	env, err := Tool{}.Getenv(ctx, "GOFLAGS", "GOTMPDIR")
	if err != nil {
		return err
	}
	for name, dir := range map[string]string{"TMPDIR": os.Getenv("TMPDIR"), "GOTMPDIR": env["GOTMPDIR"]} {
		if dir == "" {
			continue
		}
		if dir, err = filepath.Abs(dir); err != nil {
			return err
		}
		if err := os.Setenv(name, dir); err != nil {
			return err
		}
	}
	// An empty value would give way to that of go env -w.
	return os.Setenv("GOFLAGS", Join(slices.DeleteFunc(Fields(env["GOFLAGS"]), Talkative))+" ")
}

// Outdated tells the user to rebuild this program if a main module is written
// for a later Go than built, whose parser and type checker it has. Otherwise it returns "".
func (t Tool) Outdated(ctx context.Context, built string) string {
	out, _ := proc.Output(t.Command(ctx, "list", "-m", "-f=go{{.GoVersion}}")) // outside a module there is nothing to say
	for _, needed := range strings.Fields(string(out)) {
		if version.IsValid(built) && version.Compare(version.Lang(needed), version.Lang(built)) > 0 {
			return fmt.Sprintf("this module is written for %s, but hotpath was built with %s and cannot read what is newer: rebuild hotpath with %[1]s or later", version.Lang(needed), built)
		}
	}
	return ""
}
