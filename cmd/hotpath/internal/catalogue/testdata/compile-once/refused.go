package p

import "regexp"

func variablePattern(s string) bool { return regexp.MustCompile(s).MatchString(s) }

func reassigned(s string) bool {
	pattern := `a`
	if s == "" {
		pattern = `b`
	}
	return regexp.MustCompile(pattern).MatchString(s)
}

func invalid(s string) (bool, error) { return regexp.MatchString(`(`, s) }

func notPOSIX(s string) bool { return regexp.MustCompilePOSIX(`\d`).MatchString(s) }

func changed(s string, longest bool) string {
	re := regexp.MustCompile(`a|ab`)
	if longest {
		re.Longest()
	}
	return re.FindString(s)
}

func namesChanged() { regexp.MustCompile(`(?P<x>a)`).SubexpNames()[1] = "y" }

func returned() *regexp.Regexp { return regexp.MustCompile(`a`) }

func passed(f func(*regexp.Regexp)) { re := regexp.MustCompile(`a`); f(re) }

func lookalike(regexp interface{ MustCompile(string) *regexp.Regexp }) int {
	return regexp.MustCompile(`a`).NumSubexp()
}

// early is set by a call that hides what it depends on.
var early = interface{ strip(string) string }(stripper{}).strip("early")

type stripper struct{}

func (stripper) strip(s string) string { return regexp.MustCompile(`a`).ReplaceAllString(s, "") }

var earlyByAlias = trimmer{}.trim("early")

type (
	trimmer struct{}
	cutter  = trimmer
)

func (cutter) trim(s string) string { return regexp.MustCompile(`a`).ReplaceAllString(s, "") }

// If hook had to wait for another variable, it would see a later count.
var (
	count = 0
	hook  = struct {
		run   func(string) bool
		since int
	}{hooked, count}
	_ = func() int { count++; return count }()
)

func hooked(s string) bool { return regexp.MustCompile(`a`).MatchString(s) }

func grouped(s string) bool {
	var (
		pattern = `a`
	)
	return regexp.MustCompile(pattern).MatchString(s) || regexp.MustCompile(pattern).MatchString("b")
}
