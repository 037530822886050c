package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/results"
)

func init() {
	suites["pause"] = suite{program: []string{"bench/pause"}, optIn: true}
	suites["store"] = suite{program: []string{"examples/objectstore", "-csv", "-turns", "3"}, optIn: true}
	suites["gateway"] = suite{program: []string{"examples/gateway", "-csv", "-sockets", "2000", "-time", "2s"}, optIn: true}
}

// runProgram runs a command of the dev module that prints its own timings.
func runProgram(program []string) []results.Row {
	cmd := exec.Command("go", append([]string{"run", "github.com/hotpath/hotpath/dev/" + program[0]}, program[1:]...)...)
	cmd.Stderr = os.Stderr
	return value(parseTimings(value(cmd.Output())))
}

// parseTimings reads CSV records of work, contender, bytes and nanoseconds, one
// for each turn. A work's first contender is ours, and its second what we replace.
func parseTimings(output []byte) ([]results.Row, error) {
	reader := csv.NewReader(bytes.NewReader(output))
	reader.FieldsPerRecord = 4
	records, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	type timedWork struct {
		duel.Row // with ourselves as the first peer
		samples  [][]float64
	}
	var works []timedWork
	for _, record := range records {
		size, sizeErr := strconv.Atoi(record[2])
		nanoseconds, timeErr := strconv.ParseFloat(record[3], 64)
		if sizeErr != nil || timeErr != nil || nanoseconds <= 0 {
			return nil, fmt.Errorf("%q does not end in bytes and nanoseconds", record)
		}
		i := slices.IndexFunc(works, func(w timedWork) bool { return w.Name == record[0] })
		if i < 0 {
			i, works = len(works), append(works, timedWork{Row: duel.Row{Name: record[0], Bytes: size}})
		}
		w := &works[i]
		j := slices.IndexFunc(w.Peers, func(c duel.Contender) bool { return c.Name == record[1] })
		if j < 0 {
			j, w.Peers, w.samples = len(w.Peers), append(w.Peers, duel.Contender{Name: record[1]}), append(w.samples, nil)
		}
		if j > 1 {
			w.Peers[j].Kind = results.ForScale
		}
		if size > 0 { // turns may move different amounts
			nanoseconds *= float64(w.Bytes) / float64(size)
		}
		w.samples[j] = append(w.samples[j], nanoseconds)
	}
	var rows []results.Row
	for _, w := range works {
		if slices.ContainsFunc(w.samples, func(s []float64) bool { return len(s) != len(w.samples[0]) }) {
			return nil, fmt.Errorf("%s: the contenders have different numbers of turns", w.Name)
		}
		w.Peers = w.Peers[1:]
		rows = append(rows, w.Result(duel.Compare(w.samples)))
	}
	return rows, nil
}
