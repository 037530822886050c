package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

// processors holds every results file.
type processors []results.File

// librarySuites call the library on its best backend. No name is in two of them.
var librarySuites = []string{"dropin", "hashes", "few", "cbc", "aead"}

// The tables are the reference processor's. Where it has no figure for today's
// code, the stand-in's is shown, with a mark.
const reference, standIn, mark = "AMD Zen 5", "AMD Zen 1", "†"

func (all processors) file(processor string) results.File {
	if i := slices.IndexFunc(all, func(f results.File) bool { return f.Processor == processor }); i >= 0 {
		return all[i]
	}
	return results.File{}
}

// others returns all but the reference.
func (all processors) others() processors {
	return slices.DeleteFunc(slices.Clone(all), func(f results.File) bool { return f.Processor == reference })
}

func saved(f results.File, suites ...string) (rows []results.Row) {
	for _, name := range suites {
		rows = append(rows, f.Suites[name].Rows...)
	}
	return rows
}

// standing returns the reference's rows, and among them the stand-in's for those that it lacks.
func (all processors) standing(suites ...string) (rows []results.Row) {
	for _, suite := range suites {
		merged, at := saved(all.file(reference), suite), 0
		for _, row := range saved(all.file(standIn), suite) {
			if i := slices.IndexFunc(merged, func(r results.Row) bool { return r.Name == row.Name }); i >= 0 {
				at = i
			} else {
				row.Mark = mark
				merged = slices.Insert(merged, at, row)
			}
			at++
		}
		rows = append(rows, merged...)
	}
	return rows
}

func named(rows []results.Row, name string) (results.Row, bool) {
	i := slices.IndexFunc(rows, func(r results.Row) bool { return r.Name == name })
	if i < 0 {
		return results.Row{}, false
	}
	return rows[i], true
}

func suiteNames(f results.File) []string { return slices.Sorted(maps.Keys(f.Suites)) }

// callAndInput splits a name such as "MD5 Sum, 8 B".
func callAndInput(row results.Row) (call, input string) {
	call, input, _ = strings.Cut(row.Name, ", ")
	return call, input
}

// groupBy keeps the order in which each key first appears.
func groupBy[T any](items []T, key func(T) string) (keys []string, groups map[string][]T) {
	groups = map[string][]T{}
	for _, item := range items {
		k := key(item)
		if groups[k] == nil {
			keys = append(keys, k)
		}
		groups[k] = append(groups[k], item)
	}
	return keys, groups
}

func byCall(rows []results.Row) ([]string, map[string][]results.Row) {
	return groupBy(rows, func(row results.Row) string {
		call, _ := callAndInput(row)
		return call
	})
}

// times gives a ratio no more digits than a run can repeat.
func times(ratio float64) string {
	switch {
	case ratio >= 9.95:
		return fmt.Sprintf("%.0fx", ratio)
	case ratio >= 1.995:
		return fmt.Sprintf("%.1fx", ratio)
	}
	return fmt.Sprintf("%.2fx", ratio)
}

// span gives the range of some ratios.
func span(ratios []float64) string {
	if len(ratios) == 0 {
		return ""
	}
	return strings.Join(slices.Compact([]string{times(slices.Min(ratios)), times(slices.Max(ratios))}), " to ")
}

// over returns our ratio to the fastest peer of a kind, or nothing.
func over(row results.Row, kind results.Kind) string {
	if p, ok := row.Fastest(kind); ok {
		return times(p.Ratio) + row.Mark
	}
	return ""
}

var versionAndMethod = regexp.MustCompile(` [0-9(].*`)

// library drops the version and the method from a native peer's name.
func library(p results.Peer) string {
	if p.Kind != results.Native {
		return p.Name
	}
	name := versionAndMethod.ReplaceAllString(p.Name, "")
	if strings.Contains(p.Name, "HMAC") {
		name += "'s HMAC"
	}
	return name
}

func overNative(row results.Row) string {
	if p, ok := row.Fastest(results.Native); ok {
		return times(p.Ratio) + row.Mark + " " + library(p)
	}
	return ""
}
