package p

import (
	"regexp"
	"runtime"
)

var (
	Exported  = regexp.MustCompile(`a+`)
	longest   = regexp.MustCompile(`a+`)
	replaced  = regexp.MustCompile(`a+`)
	handedOut = regexp.MustCompile(`a+`)
	elsewhere = regexp.MustCompile(`a+`)
	posix     = regexp.MustCompilePOSIX(`[^a]+`)
	goesBack  = regexp.MustCompile(`^a+ab$`)
	bySystem  = regexp.MustCompile(runtime.GOOS)
	template  = regexp.MustCompile(`a+`)
	early     = isEarly("a")
	late      = regexp.MustCompile(`a+`)
)

func exported(s string) bool { return Exported.MatchString(s) }

func madeLongest(s string) string { longest.Longest(); return longest.FindString(s) }

func assigned(s string) bool { replaced = nil; return replaced.MatchString(s) }

func shared(s string) (bool, *regexp.Regexp) { return handedOut.MatchString(s), handedOut }

func inAnotherBuild(s string) string { return elsewhere.FindString(s) }

func otherSyntax(s string) bool { return posix.MatchString(s) }

func notSimple(s string) bool { return goesBack.MatchString(s) }

func varies(s string) bool { return bySystem.MatchString(s) }

func unknownTemplate(s, repl string) string { return template.ReplaceAllString(s, repl) }

func isEarly(s string) bool { return late.MatchString(s) }

func parameter(re *regexp.Regexp, s string) bool { return re.MatchString(s) }

func localKept(s string) (bool, int) {
	re := regexp.MustCompile(`a+`)
	return re.MatchString(s), re.NumSubexp()
}
