// This program compares each of scans, which the test adds, with package regexp.
package main

import (
	"fmt"
	"math/rand"
	"os"
	"reflect"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
)

type scan struct {
	pattern, method, template string
	function                  interface{}
}

var noise = []string{
	"a", "a", "b", "A", "k", "K", "\u212a", "s", "\u017f", "0", "-", ".", " ", "\n", "\x00", "é", "世", "\ufffd", "\U0010ffff",
	"\xff", "\xc3", "\xa9", "\xe4\xb8", "\xed\xa0\x80",
}

// sample returns a text that matches re, but for its assertions.
func sample(r *rand.Rand, re *syntax.Regexp) (text string) {
	count := 1
	switch re.Op {
	case syntax.OpLiteral:
		for _, c := range re.Rune {
			for re.Flags&syntax.FoldCase != 0 && r.Intn(2) == 0 {
				c = unicode.SimpleFold(c)
			}
			text += string(c)
		}
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			return string(re.Rune[r.Intn(len(re.Rune))])
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return noise[r.Intn(len(noise))]
	case syntax.OpAlternate:
		return sample(r, re.Sub[r.Intn(len(re.Sub))])
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		count = re.Min + r.Intn(3)
	}
	for ; count > 0; count-- {
		for _, sub := range re.Sub {
			text += sample(r, sub)
		}
	}
	return text
}

// input returns noise, matches, and matches with a few bytes cut out or noise put in.
func input(r *rand.Rand, re *syntax.Regexp) (text string) {
	for more := true; more; more = r.Intn(2) == 0 {
		if r.Intn(3) == 0 {
			text += noise[r.Intn(len(noise))]
		} else {
			text += sample(r, re)
		}
	}
	for r.Intn(2) == 0 {
		from := r.Intn(len(text) + 1)
		to := from + r.Intn(len(text)-from+1)%3
		text = text[:from] + strings.Repeat(noise[r.Intn(len(noise))], r.Intn(2)) + text[to:]
	}
	return text
}

func (s scan) call(function reflect.Value, text string) interface{} {
	typ := function.Type()
	args := []reflect.Value{reflect.ValueOf(text).Convert(typ.In(0))}
	if strings.HasSuffix(s.method, "Func") {
		args = append(args, reflect.ValueOf(func(match string) string { return "<" + match + "$1>" }))
	} else if typ.NumIn() == 2 {
		args = append(args, reflect.ValueOf(s.template).Convert(typ.In(1)))
	}
	return function.Call(args)[0].Interface()
}

func main() {
	r := rand.New(rand.NewSource(1))
	status := 0
	for _, s := range scans {
		method := reflect.ValueOf(regexp.MustCompile(s.pattern)).MethodByName(s.method)
		tree, _ := syntax.Parse(s.pattern, syntax.Perl)
		text := ""
		for i := 0; i < 400; i, text = i+1, input(r, tree) {
			if got, want := s.call(reflect.ValueOf(s.function), text), s.call(method, text); !reflect.DeepEqual(got, want) {
				fmt.Printf("%s of %s, template %q, on %+q: got %#v, want %#v\n", s.method, s.pattern, s.template, text, got, want)
				status = 1
				break
			}
		}
	}
	os.Exit(status)
}
