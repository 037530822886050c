package compare

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/gocmd"
)

// WorkingTree is the revision that makes both sides the working tree. Git allows no such name.
const WorkingTree = "."

var assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)

// withSettings returns t with one side's own build flags and variables. The
// flags travel in GOFLAGS, so every go command of that side sees them, and they
// overrule those that are there.
func withSettings(ctx context.Context, t gocmd.Tool, settings, dir string) (gocmd.Tool, error) {
	var flags []string
	for _, field := range gocmd.Fields(settings) {
		name, value := gocmd.Flag(field)
		switch {
		case assignment.MatchString(field):
			t.Env = append(slices.Clone(t.Env), field)
		case !strings.HasPrefix(field, "-"):
			return t, fmt.Errorf("%q is neither -flag=value nor NAME=value; put quotes around the whole of one that has spaces", field)
		case name == "tags":
			t.Tags = value
		case name == "pgo" && value != "auto" && value != "off" && !filepath.IsAbs(value):
			flags = append(flags, "-pgo="+filepath.Join(dir, value)) // a checkout may not have the file
		default:
			flags = append(flags, field)
		}
	}
	if settings == "" {
		return t, nil
	}
	env, err := t.Getenv(ctx, "GOFLAGS")
	if err != nil {
		return t, err
	}
	flags = slices.DeleteFunc(append(gocmd.Fields(env["GOFLAGS"]), flags...), gocmd.Talkative)
	t.Env = append(slices.Clone(t.Env), "GOFLAGS="+gocmd.Join(flags)+" ")
	return t, nil
}

// Describe names a side: its source, and its settings if it has any.
func Describe(source, settings string) string {
	if source == WorkingTree {
		source = "the working tree"
	}
	if settings == "" {
		return source
	}
	return source + " with " + settings
}
