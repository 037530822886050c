package audit

import (
	"path/filepath"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/names"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/walk"
)

// A scope says what a walk of the roots would make of a listed name.
type scope struct {
	place      names.Place
	exclusions walk.Exclusions
	tops       map[string]string // the roots, by their absolute names
	trusted    map[string]bool   // the absolute names that the user gave, and all above them

	// The latest folder that linkIn has looked at. Lists keep a folder's files together.
	folder, link string
}

func newScope(roots []walk.Entry, exclusions walk.Exclusions) *scope {
	s := &scope{place: names.Here(), exclusions: exclusions, tops: map[string]string{}, trusted: map[string]bool{}}
	s.trust(".")
	for _, root := range roots {
		s.trust(root.Name)
		for _, top := range s.place.Spellings(root.Name) {
			s.tops[top] = root.Name
		}
	}
	return s
}

// trust allows links in a name that the user gave.
func (s *scope) trust(name string) {
	typed, _ := filepath.Abs(name) // by the working directory as the shell knows it
	for _, dir := range []string{s.place.Absolute(name), typed} {
		for ; !s.trusted[dir]; dir = filepath.Dir(dir) {
			s.trusted[dir] = true
		}
	}
}

// excludes reports whether a walk would pass over a listed file. It spells
// the name as the walk would, and like it does not judge what lies above a root.
func (s *scope) excludes(name string) bool {
	if len(s.exclusions) == 0 {
		return false
	}
	absolute := s.place.Absolute(name)
	for dir, depth := absolute, 0; ; dir, depth = filepath.Dir(dir), depth+1 {
		if root, ok := s.tops[dir]; ok {
			return s.exclusions.Covers(root+"/"+strings.TrimLeft(filepath.ToSlash(absolute[len(dir):]), "/"), depth)
		}
		if dir == filepath.Dir(dir) {
			return s.exclusions.Covers(name, depth)
		}
	}
}

// linkIn returns the start of a listed name that is a link which the user did not give, or "".
func (s *scope) linkIn(name string) string {
	name = names.Tidy(name)
	if folder := name[:strings.LastIndexByte(name, '/')+1]; folder != s.folder {
		s.folder, s.link = folder, ""
		for end := 1; end < len(folder) && s.link == ""; end++ {
			if folder[end] == '/' && s.isStrayLink(folder[:end]) {
				s.link = folder[:end]
			}
		}
	}
	if s.link == "" && s.isStrayLink(name) {
		return name
	}
	return s.link
}

func (s *scope) isStrayLink(name string) bool {
	return pipeline.IsLink(name) && !s.trusted[s.place.Absolute(name)]
}

// overlaps reports whether two of the roots may lead to one file.
func (s *scope) overlaps(roots []walk.Entry) bool {
	owners := map[string]int{}
	for i, root := range roots {
		for _, top := range s.place.Spellings(root.Name) {
			if owner, taken := owners[top]; taken && owner != i {
				return true
			}
			owners[top] = i
		}
	}
	for top := range owners {
		for dir := top; dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			if _, taken := owners[dir]; taken {
				return true
			}
		}
	}
	return false
}
