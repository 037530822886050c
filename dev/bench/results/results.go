// Package results holds what the benchmark has measured: one JSON file for
// each processor, in this directory. The documents' figures come from these.
package results

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Dir is where the files lie, from the root of the repository.
const Dir = "dev/bench/results"

// A File holds all that was measured on one processor.
type File struct {
	Processor string           `json:"processor"` // the short name, which also names the file
	Machine   string           `json:"machine"`   // as the system describes it
	Suites    map[string]Suite `json:"suites"`
}

// A Suite is one run of one suite. Saving replaces it whole.
type Suite struct {
	Commit string `json:"commit"`
	Go     string `json:"go"`
	Rows   []Row  `json:"rows"`
}

// A Row is one piece of work, timed for us and for our peers.
type Row struct {
	Name        string  `json:"name"`
	Bytes       int     `json:"bytes,omitempty"` // in one operation; 0 where throughput means nothing
	Nanoseconds float64 `json:"ns,omitempty"`    // ours, for one operation
	Limit       string  `json:"limit,omitempty"` // how near that is to the processor's limit
	Peers       []Peer  `json:"peers,omitempty"`
	// Mark follows the row's figures in a table of another processor's.
	Mark string `json:"-"`
}

// A Peer is another way to do a row's work.
type Peer struct {
	Name        string  `json:"name"`
	Kind        Kind    `json:"kind,omitempty"`
	Nanoseconds float64 `json:"ns,omitempty"`
	// Ratio is our speed over the peer's: the median over the turns, with Low and High the quartiles.
	Ratio  float64 `json:"ratio"`
	Low    float64 `json:"low,omitempty"`
	High   float64 `json:"high,omitempty"`
	Target float64 `json:"-"`
}

// A Kind says how a peer relates to us.
type Kind string

// The kinds.
const (
	Replaced Kind = ""       // what users have today, such as the standard library
	Rival    Kind = "rival"  // another way in Go
	Native   Kind = "native" // a C or Rust library
	ForScale Kind = "scale"  // other work, or another call of our own: being slower is no loss
)

// Fastest returns the peer of that kind that we beat by the least.
func (r Row) Fastest(kind Kind) (fastest Peer, ok bool) {
	for _, p := range r.Peers {
		if p.Kind == kind && (!ok || p.Ratio < fastest.Ratio) {
			fastest, ok = p, true
		}
	}
	return fastest, ok
}

// Speed describes the time of one operation: as throughput, if the work is large enough for that to mean something.
func (r Row) Speed(nanoseconds float64) string {
	switch {
	case nanoseconds == 0:
		return ""
	case r.Bytes >= 1024:
		return fmt.Sprintf("%.0f MB/s", float64(r.Bytes)/nanoseconds*1e3)
	case nanoseconds >= 1e6:
		return fmt.Sprintf("%.1f ms", nanoseconds/1e6)
	case nanoseconds >= 1e5:
		return fmt.Sprintf("%.2f ms", nanoseconds/1e6)
	case nanoseconds >= 100:
		return fmt.Sprintf("%.0f ns", nanoseconds)
	}
	return fmt.Sprintf("%.1f ns", nanoseconds)
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Slug turns a title into the stem of a file's name.
func Slug(title string) string {
	return strings.Trim(notInNames.ReplaceAllString(strings.ToLower(title), "-"), "-")
}

// Load reads every file of the repository at root, in the order of their names.
func Load(root string) ([]File, error) {
	entries, err := os.ReadDir(filepath.Join(root, Dir))
	if err != nil {
		return nil, err
	}
	var files []File
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(root, Dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		var f File
		if err := json.Unmarshal(data, &f); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
		files = append(files, f)
	}
	return files, nil
}

// Save writes f into the repository at root.
func (f File) Save(root string) error {
	data, err := json.MarshalIndent(f, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, Dir, Slug(f.Processor)+".json"), append(data, '\n'), 0o666)
}
