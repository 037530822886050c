package scan

import (
	"errors"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

type kind uint8

const (
	literal kind = iota // text
	run                 // from min to max characters of a class
	choice              // one of the branches, or none if min is 0
	repeat              // the one branch, min times; or as often as it matches if max is unbounded
	opens               // a capturing group
	closes
	beginText
	endText
)

const unbounded = -1

// A step is a part of a pattern. A scan takes each once, and never goes back.
type step struct {
	kind     kind
	text     string
	class    class
	min, max int
	lazy     bool
	branches []sequence
	group    int
}

type sequence []step

func (s step) isMark() bool { return s.kind == opens || s.kind == closes }

// A pattern is the steps between the anchors, if it has any.
type pattern struct {
	steps          sequence
	atStart, atEnd bool
}

var (
	errAssertion  = errors.New(`it has \b, \B, (?m), or ^ or $ elsewhere than at its ends`)
	errEmptyGroup = errors.New("a group that is optional, repeated or one of several can match nothing")
)

// parse keeps the capturing groups that are wanted, and dissolves the others.
func parse(re *syntax.Regexp, wanted []int) (p pattern, err error) {
	if p.steps, err = flatten(re, wanted); err != nil {
		return p, err
	}
	if i := p.steps.lead(); i >= 0 && p.steps[i].kind == beginText {
		p.steps, p.atStart = slices.Delete(p.steps, i, i+1), true
	}
	if i := p.steps.last(); i >= 0 && p.steps[i].kind == endText {
		p.steps, p.atEnd = slices.Delete(p.steps, i, i+1), true
	}
	if p.steps.count(func(s step) bool { return s.kind == beginText || s.kind == endText }) > 0 {
		return p, errAssertion
	}
	return p, nil
}

func flatten(re *syntax.Regexp, wanted []int) (sequence, error) {
	parts := make([]sequence, len(re.Sub))
	for i, sub := range re.Sub {
		var err error
		if parts[i], err = flatten(sub, wanted); err != nil {
			return nil, err
		}
	}
	switch lazy := re.Flags&syntax.NonGreedy != 0; re.Op {
	case syntax.OpEmptyMatch:
		return nil, nil
	case syntax.OpLiteral:
		return characters(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		var c class
		for ends := range slices.Chunk(re.Rune, 2) {
			c = append(c, span{ends[0], ends[1]})
		}
		return sequence{one(c.union(nil))}, nil
	case syntax.OpAnyCharNotNL:
		return sequence{one(classOf('\n').complement())}, nil
	case syntax.OpAnyChar:
		return sequence{one(class(nil).complement())}, nil
	case syntax.OpNoMatch:
		return sequence{one(nil)}, nil
	case syntax.OpBeginText:
		return sequence{{kind: beginText}}, nil
	case syntax.OpEndText:
		return sequence{{kind: endText}}, nil
	case syntax.OpCapture:
		if !slices.Contains(wanted, re.Cap) {
			return parts[0], nil
		}
		return slices.Concat(sequence{{kind: opens, group: re.Cap}}, parts[0], sequence{{kind: closes, group: re.Cap}}), nil
	case syntax.OpConcat:
		return joined(parts...), nil
	case syntax.OpAlternate:
		s := step{kind: choice, branches: parts, min: 1, max: 1}
		if last := len(parts) - 1; len(parts[last]) == 0 {
			s.branches, s.min = parts[:last], 0
		} else if len(parts[0]) == 0 {
			s.branches, s.min, s.lazy = parts[1:], 0, true
		}
		if slices.ContainsFunc(s.branches, sequence.mayBeEmpty) {
			return nil, errEmptyGroup
		}
		return sequence{s}, nil
	case syntax.OpQuest:
		return repeated(parts[0], 0, 1, lazy)
	case syntax.OpStar:
		return repeated(parts[0], 0, unbounded, lazy)
	case syntax.OpPlus:
		return repeated(parts[0], 1, unbounded, lazy)
	case syntax.OpRepeat:
		return repeated(parts[0], re.Min, re.Max, lazy)
	}
	return nil, errAssertion
}

func one(c class) step { return step{kind: run, class: c, min: 1, max: 1} }

func characters(text []rune, fold bool) (seq sequence, err error) {
	for _, r := range text {
		// Whether these match invalid bytes has depended on their place, and on Go's version.
		if r == utf8.RuneError || !utf8.ValidRune(r) {
			return nil, errors.New("it has U+FFFD or a surrogate")
		}
		s := step{kind: literal, text: string(r)}
		if fold && unicode.SimpleFold(r) != r {
			s = one(classOf(r))
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				s.class = s.class.union(classOf(other))
			}
		}
		seq = joined(seq, sequence{s})
	}
	return seq, nil
}

// joined concatenates parts, and makes one step of two literals or of two like runs.
func joined(parts ...sequence) (seq sequence) {
	for _, s := range slices.Concat(parts...) {
		if len(seq) > 0 {
			switch last := &seq[len(seq)-1]; {
			case s.kind == literal && last.kind == literal:
				last.text += s.text
				continue
			case s.kind == run && last.kind == run && last.min == last.max && slices.Equal(s.class, last.class):
				if s.min += last.min; s.max != unbounded {
					s.max += last.max
				}
				*last = s
				continue
			}
		}
		seq = append(seq, s)
	}
	return seq
}

func repeated(body sequence, least, most int, lazy bool) (sequence, error) {
	if body.mayBeEmpty() {
		return nil, errEmptyGroup
	}
	lazy = lazy && least != most
	switch only := body[0]; {
	case most == 0:
		return nil, nil
	case least == 1 && most == 1:
		return body, nil
	case len(body) == 1 && only.isOneCharacter():
		return sequence{{kind: run, class: body.first(), min: least, max: most, lazy: lazy}}, nil
	case most == 1 && len(body) == 1 && only.kind == choice:
		return sequence{{kind: choice, branches: only.branches, max: 1, lazy: lazy}}, nil
	case most == 1:
		return sequence{{kind: choice, branches: []sequence{body}, max: 1, lazy: lazy}}, nil
	case least == most || least == 0 && most == unbounded:
		return sequence{{kind: repeat, branches: []sequence{body}, min: least, max: most, lazy: lazy}}, nil
	case least == 1 && most == unbounded:
		return append(slices.Clone(body), step{kind: repeat, branches: []sequence{body}, max: unbounded, lazy: lazy}), nil
	}
	return nil, errors.New("a group is repeated between two counts")
}

func (s step) isOneCharacter() bool {
	return s.kind == run && s.min == 1 && s.max == 1 || s.kind == literal && utf8.RuneCountInString(s.text) == 1
}

func (s step) mayBeEmpty() bool { return s.kind != literal && s.min == 0 }

func (seq sequence) mayBeEmpty() bool {
	return !slices.ContainsFunc(seq, func(s step) bool { return !s.mayBeEmpty() })
}

// first returns the characters that a match of seq, if not empty, can start with.
func (seq sequence) first() (c class) {
	for _, s := range seq {
		c = c.union(s.class)
		if r, size := utf8.DecodeRuneInString(s.text); size > 0 {
			c = c.union(classOf(r))
		}
		for _, branch := range s.branches {
			c = c.union(branch.first())
		}
		if !s.mayBeEmpty() {
			break
		}
	}
	return c
}

// lead returns the index of the first step that is no mark, or -1.
func (seq sequence) lead() int {
	return slices.IndexFunc(seq, func(s step) bool { return !s.isMark() })
}

// last returns the index of the last step that is no mark, or -1.
func (seq sequence) last() int {
	i := len(seq) - 1
	for i >= 0 && seq[i].isMark() {
		i--
	}
	return i
}

// count returns how many steps match, at any depth.
func (seq sequence) count(match func(step) bool) (n int) {
	for _, s := range seq {
		if match(s) {
			n++
		}
		for _, branch := range s.branches {
			n += branch.count(match)
		}
	}
	return n
}
