package report

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/perf/benchfmt"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/compare"
)

// Save writes every run to old.txt and new.txt in dir, in the format that benchstat reads.
func Save(dir string, r *compare.Report) error {
	var old, now []*benchfmt.Result
	for _, b := range r.Benchmarks {
		old, now = append(old, b.Old...), append(now, b.New...)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return errors.Join(save(filepath.Join(dir, "old.txt"), old), save(filepath.Join(dir, "new.txt"), now))
}

func save(file string, runs []*benchfmt.Result) error {
	var buf bytes.Buffer
	w := benchfmt.NewWriter(&buf)
	for _, run := range runs {
		if err := w.Write(run); err != nil {
			return err
		}
	}
	return os.WriteFile(file, buf.Bytes(), 0o666)
}
