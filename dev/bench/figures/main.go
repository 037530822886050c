// Figures writes the benchmark's saved results into the documents. Run it from
// the root of the repository:
//
//	go run ./dev/bench/figures
//
// It draws docs/charts, and in README.md and docs/*.md it fills in what lies
// between the lines "<!-- figures: NAME -->" and "<!-- end -->".
package main

import (
	"fmt"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/hotpath/hotpath/dev/bench/results"
)

const chartDir = "docs/charts"

func main() {
	log.SetFlags(0)
	log.SetPrefix("figures: ")
	if err := update("."); err != nil {
		log.Fatal(err)
	}
}

func update(root string) error {
	files, err := generate(root)
	if err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(root, name)
		if content == nil {
			err = os.Remove(path)
		} else {
			err = os.WriteFile(path, content, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// generate returns what each file with figures should hold, and nil for a chart that should go.
func generate(root string) (map[string][]byte, error) {
	loaded, err := results.Load(root)
	if err != nil {
		return nil, fmt.Errorf("%w; run this from the root of the repository", err)
	}
	all, tree, files := processors(loaded), os.DirFS(root), map[string][]byte{}
	oldCharts, _ := fs.Glob(tree, chartDir+"/*.svg") // only a bad pattern fails
	for _, name := range oldCharts {
		files[name] = nil
	}
	maps.Copy(files, all.charts())
	pages, _ := fs.Glob(tree, "docs/*.md")
	for _, name := range append(pages, "README.md") {
		page, err := fs.ReadFile(tree, name)
		if err != nil {
			return nil, err
		}
		filled, err := all.fill(string(page))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if opening.Match(page) {
			files[name] = []byte(filled)
		}
	}
	return files, nil
}

var opening = regexp.MustCompile(`(?m)^<!-- figures: (.*) -->\r?\n`)

const closing = "<!-- end -->"

func (all processors) fill(page string) (string, error) {
	var filled strings.Builder
	for {
		at := opening.FindStringSubmatchIndex(page)
		if at == nil {
			return filled.String() + page, nil
		}
		name := page[at[2]:at[3]]
		render, ok := blocks[name]
		if !ok {
			return "", fmt.Errorf("there are no figures named %q", name)
		}
		old, rest, ok := strings.Cut(page[at[1]:], closing)
		if !ok || opening.MatchString(old) {
			return "", fmt.Errorf("the figures %q lack their %s", name, closing)
		}
		text := strings.TrimSpace(render(all))
		if text == "" {
			text = "No results are saved."
		}
		filled.WriteString(page[:at[1]] + text + "\n" + closing)
		page = rest
	}
}

// blocks holds what a page may ask for.
var blocks = map[string]func(processors) string{
	"headline": processors.headline,
	"programs": processors.programs,
	"chart":    func(all processors) string { return all.image(speedChart, "docs/") },
	"counts":   func(all processors) string { return all.image(countChart, "") },
	"runs":     processors.runs,
	"dropin":   tableOf(dropInGrid, "dropin"),
	"hashes":   tableOf(comparison, "hashes", "parts"),
	"ciphers":  tableOf(comparison, "cbc", "aead"),
	"few":      tableOf(fewGrid, "few"),
	"backends": processors.backends,
	"others":   processors.elsewhere,
	"losses":   processors.losses,
	"pause":    tableOf(pauses, "pause"),
	"hotsum":   tableOf(peerList, "hotsum"),
	"small":    tableOf(peerList, "bytebuf", "spidev"),
	"gateway":  program("gateway"),
	"store":    program("store"),
}
