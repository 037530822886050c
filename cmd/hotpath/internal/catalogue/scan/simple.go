package scan

import (
	"errors"
	"slices"
	"unicode/utf8"
)

// The limits of what is still small enough to read.
const (
	maxSteps = 16
	maxSpans = 12
)

var (
	errGoesBack  = errors.New("matching it can need a second try from an earlier character")
	errQuadratic = errors.New("a scan for it could take time in the square of the length")
)

// trim drops what has no bearing on whether there is a match.
func (p *pattern) trim() {
	for !p.atStart && len(p.steps) > 0 && p.steps[0].mayBeEmpty() {
		p.steps = p.steps[1:]
	}
	for !p.atEnd && len(p.steps) > 0 && p.steps[len(p.steps)-1].mayBeEmpty() {
		p.steps = p.steps[:len(p.steps)-1]
	}
	for i := range p.steps {
		if s := &p.steps[i]; s.kind == run && (i == 0 && !p.atStart || i == len(p.steps)-1 && !p.atEnd) {
			s.max, s.lazy = s.min, false
		}
	}
}

// stopLazyRuns turns the like of <.*?> into <[^>\n]*>.
func (p *pattern) stopLazyRuns() {
	for i := range p.steps {
		s, rest := &p.steps[i], p.steps[i+1:]
		if j := rest.lead(); s.kind == run && s.lazy && s.min == 0 && j >= 0 && rest[j].isOneCharacter() && rest[j+1:].mayBeEmpty() && !p.atEnd {
			s.class, s.lazy = s.class.without(rest.first()), false
		}
	}
}

// check returns why p is not simple, or nil.
func (p *pattern) check() error {
	switch {
	case p.steps.lead() < 0 || p.steps.mayBeEmpty() && !p.atStart:
		return errors.New("it can match nothing, anywhere")
	case p.steps.count(func(s step) bool { return !s.isMark() }) > maxSteps || p.steps.count(func(s step) bool { return len(s.class) > maxSpans }) > 0:
		return errors.New("it is too long to read as a scan")
	case p.steps.count(func(s step) bool { return s.kind == run && (len(s.class) == 0 || len(s.class.complement()) == 0) }) > 0:
		return errors.New("it has a class of every character, or of none")
	}
	end := follow{accepts: !p.atEnd}
	if !p.steps.neverGoesBack(end) {
		return errGoesBack
	}
	if !p.atStart && !p.linear(p.steps, p.skipAfter(), end) {
		return errQuadratic
	}
	return nil
}

// A follow describes the rest of a pattern.
type follow struct {
	first   class
	accepts bool // it matches wherever it is tried
}

// before returns the follow that is seq and then f.
func (f follow) before(seq sequence) follow {
	if !seq.mayBeEmpty() {
		return follow{first: seq.first()}
	}
	return follow{seq.first().union(f.first), f.accepts}
}

// neverGoesBack reports whether taking all that each step can take finds the
// match that package regexp prefers, whenever there is one. That holds if what
// a step could give up is of no use to the rest, or if the rest cannot fail.
func (seq sequence) neverGoesBack(end follow) bool {
	for i, s := range seq {
		rest := end.before(seq[i+1:])
		if s.min != s.max {
			cannotFail := !slices.ContainsFunc(s.branches, func(branch sequence) bool { return !branch.settledByGuard() })
			if rest.accepts && (s.lazy || !cannotFail) || !rest.accepts && rest.first.overlaps(seq[i:i+1].first()) {
				return false
			}
		}
		var taken class
		for _, branch := range s.branches {
			first, after := branch.first(), rest
			if s.max == unbounded {
				after.first = after.first.union(first)
			}
			if first.overlaps(taken) || !branch.hasGuard() || !branch.neverGoesBack(after) ||
				s.min > 1 && !branch.neverGoesBack(follow{first: first}) {
				return false
			}
			taken = taken.union(first)
		}
	}
	return true
}

// hasGuard reports whether one condition can tell if the branch is to be taken:
// its leading literal, or the first byte of its first character.
func (seq sequence) hasGuard() bool {
	return seq[seq.lead()].kind == literal || seq.first().byFirstByte() && len(seq.first().complement()) > 0
}

// settledByGuard reports whether the branch matches whenever its guard holds.
func (seq sequence) settledByGuard() bool {
	i := seq.lead()
	return (seq[i].kind == literal || seq[i].kind == run && seq[i].min == 1) && seq[i+1:].neverFails()
}

func (seq sequence) neverFails() bool {
	return seq.mayBeEmpty() && seq.count(func(s step) bool {
		return slices.ContainsFunc(s.branches, func(branch sequence) bool { return !branch.settledByGuard() })
	}) == 0
}

// skipAfter returns the index of a run at whose end a search may go on after a
// failure, or -1. Every later start before that end would reach the same end and
// fail alike, since the run comes after a fixed count of characters of its own class.
func (p *pattern) skipAfter() int {
	var passed class
	for i, s := range p.steps {
		switch {
		case s.kind == run && s.max == unbounded && passed.within(s.class):
			return i
		case s.min != s.max || len(s.branches) > 0:
			return -1
		}
		passed = passed.union(s.class).union(classOf([]rune(s.text)...))
	}
	return -1
}

// linear reports whether only a bounded number of a search's attempts can pass
// any one character, as package regexp's promise of linear time needs. A run
// that may yet fail must be skipped, or hold no start, or have a fixed beginning.
func (p *pattern) linear(seq sequence, skipped int, end follow) bool {
	for i, s := range seq {
		rest := end.before(seq[i+1:])
		if s.kind == repeat || slices.ContainsFunc(s.branches, func(branch sequence) bool { return !p.linear(branch, -1, rest) }) {
			return false
		}
		if s.max == unbounded && !rest.accepts && i != skipped && s.class.overlaps(p.steps.first()) && s.class.overlaps(seq[:i].final()) {
			return false
		}
	}
	return true
}

// final returns a class that has the character before the end of any match of seq.
func (seq sequence) final() class {
	if i := seq.last(); i >= 0 && seq[i].kind == literal {
		r, _ := utf8.DecodeLastRuneInString(seq[i].text)
		return classOf(r)
	} else if i >= 0 && seq[i].kind == run && seq[i].min > 0 {
		return seq[i].class
	}
	return class(nil).complement()
}
