// Bench runs the library and its peers in alternating slices, in one process,
// and prints tables of ratios in Markdown.
//
//	go run ./dev/bench [-run REGEXP] [-time DURATION] [-hash BACKEND] [-aes BACKEND] [-all] [-list] [-save] [SUITE...]
//
// With -tags purego, ours and the Go peers both lose their assembly. The script
// native.sh builds it with the C and Rust peers, and record.sh saves all that
// the documents show.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// A suite is one table. Each file registers its own in suites, with one of the first four fields.
type suite struct {
	// matches lists calls of the library, whose inputs are made only if they are run.
	matches func() []match
	// rows builds rows of any other kind, and may check that all contenders agree on the result.
	rows func(yield func(duel.Row) bool)
	// program is a package, and its arguments, that does its own timing.
	program []string
	// report prints tables of its own, which are not saved.
	report func(options)
	// optIn suites run only when named: they are slow, or need other software or another build.
	optIn bool
}

type options struct {
	filter    *regexp.Regexp
	budget    time.Duration
	everyPeer bool
}

var suites = map[string]suite{}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	pattern := flag.String("run", "", "run only the rows, or in the suite sweep the tables, whose names match this `regexp`")
	budget := flag.Duration("time", 300*time.Millisecond, "time to spend on each row")
	hashName := flag.String("hash", "", "hash `backend` to use, if not the best")
	aesName := flag.String("aes", "", "AES `backend` to use, if not the best")
	everyPeer := flag.Bool("all", false, "show every native peer, and not only the fastest")
	list := flag.Bool("list", false, "only name the suites, and the rows that call the hashes and ciphers")
	save := flag.Bool("save", false, "store the results in this processor's file in "+results.Dir)
	flag.Parse()
	filter, err := regexp.Compile(*pattern)
	if err != nil {
		log.Fatalf("-run: %v", err)
	}
	if *list {
		listRows(filter)
		return
	}
	if *save && (*pattern != "" || *hashName != "" || *aesName != "") {
		log.Fatal("-save stores whole suites on the best backends: leave out -run, -hash and -aes")
	}
	names := chosenSuites(flag.Args())
	record := func(string, []results.Row) {}
	if *save {
		record = newRecorder().record
	}
	selectBackends(*hashName, *aesName)
	fmt.Println(machine())
	found := false
	for _, name := range names {
		rows := suites[name].run(name, options{filter, *budget, *everyPeer})
		if len(rows) > 0 {
			record(name, rows)
		}
		found = found || len(rows) > 0 || suites[name].report != nil
	}
	if !found {
		log.Fatalf("no row matches %q; -list names them", *pattern)
	}
}

func (s suite) run(name string, o options) (rows []results.Row) {
	out := table{title: name}
	add := func(row results.Row) {
		out.print(row, o.everyPeer)
		rows = append(rows, row)
	}
	switch {
	case s.matches != nil:
		for _, m := range s.matches() {
			if o.filter.MatchString(m.title()) {
				add(m.measure(o))
			}
		}
	case s.rows != nil:
		for row := range s.rows {
			if o.filter.MatchString(row.Name) {
				add(row.Result(duel.Measure(row, o.budget)))
			}
		}
	case s.program != nil:
		for _, row := range runProgram(s.program) {
			if o.filter.MatchString(row.Name) {
				add(row)
			}
		}
	default:
		s.report(o)
	}
	return rows
}

func suiteNames() []string { return slices.Sorted(maps.Keys(suites)) }

func listRows(filter *regexp.Regexp) {
	for _, name := range suiteNames() {
		fmt.Println(name)
		if s := suites[name]; s.matches != nil && !s.optIn {
			for _, m := range s.matches() {
				if filter.MatchString(m.title()) {
					fmt.Println("\t" + m.title())
				}
			}
		}
	}
}

func chosenSuites(named []string) []string {
	if len(named) == 0 {
		return slices.DeleteFunc(suiteNames(), func(name string) bool { return suites[name].optIn })
	}
	for _, name := range named {
		if _, ok := suites[name]; !ok {
			log.Fatalf("no suite %q; there are %q", name, suiteNames())
		}
	}
	return named
}
