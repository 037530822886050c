package main

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hotpath/hotpath/dev/bench/duel"
	"github.com/hotpath/hotpath/dev/bench/results"
)

// The suite times whole runs of hotsum and of other programs on cached files. It
// needs the go command, coreutils, xargs and 1.5 GB of temporary space, and leaves
// out openssl, rhash or hashdeep if it cannot find them. Choose
// kernels with GODEBUG, as in cpu.avx512f=off: -hash does not reach another process.
func init() { suites["hotsum"] = suite{rows: hotsumRows, optIn: true} }

// A workshop is a temporary directory, with hotsum and the files that rows have asked for.
type workshop struct{ dir string }

// A commandDuel has command lines in which {} stands for the names of the files.
type commandDuel struct {
	name  string
	bytes int
	files func() string // makes the files, and returns their names
	ours  string
	peers []commandPeer
}

type commandPeer struct {
	name, line string
	kind       results.Kind
	target     float64
	// checkedLine stands in for line when the output counts: processes that print little cannot mix their lines.
	checkedLine string
	// digest gives what hotsum must print for the file, if the peer does other work.
	digest func(file []byte) string
}

func hotsumRows(yield func(duel.Row) bool) {
	dir, err := os.MkdirTemp("", "hotsum-bench")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	w := workshop{dir}
	w.build()
	for _, c := range w.duels() {
		if !yield(w.row(c)) {
			return
		}
	}
}

func (w workshop) build() {
	build := exec.Command("go", "build", "-o", w.dir, "github.com/hotpath/hotpath/cmd/hotsum")
	build.Stderr = os.Stderr
	w.must(build.Run())
}

func (w workshop) duels() []commandDuel {
	files := func(name string, count int, size func() int) func() string {
		return sync.OnceValue(func() string { return w.makeFiles(name, count, size) })
	}
	medium := files("medium", 256, func() int { return 4 << 20 })
	small := files("small", 20_000, func() int { return random.IntN(4096) })
	large := files("large", 1, func() int { return 256 << 20 })
	tiny := files("tiny", 1, func() int { return 10 })
	audited := func() string { // hashdeep's header, on the digests that the first row checks
		list := "%%%% HASHDEEP-1.0\n%%%% size,md5,filename\n"
		for line := range strings.Lines(string(w.output("./hotsum -a md5 " + medium()))) {
			list += fmt.Sprint(4<<20, ",", strings.Replace(line, "  ", ",", 1))
		}
		w.write("known", []byte(list))
		return ""
	}

	gnu := func(program string) commandPeer { return commandPeer{name: program, line: program + " {}"} }
	// Each core gets an equal share of the files.
	onAllCores := func(set string, count int, program, args string, target float64) commandPeer {
		cores := runtime.GOMAXPROCS(0)
		line := func(share int) string {
			return fmt.Sprintf("xargs -a %s.list -P%d -n%d %s %s", set, cores, share, program, args)
		}
		p := commandPeer{name: fmt.Sprintf("xargs -P%d %s", cores, program), line: line((count + cores - 1) / cores), target: target}
		if !strings.HasSuffix(program, "sum") { // GNU's write whole lines
			p.checkedLine = line(16)
		}
		return p
	}
	rhash := func(args string) commandPeer { return onAllCores("medium", 256, "rhash", args, 0) }
	openssl := func(args string, target float64) commandPeer {
		return onAllCores("medium", 256, "openssl dgst", args, target)
	}
	return []commandDuel{
		{"256 files of 4 MiB, MD5", 1 << 30, medium, "-a md5 {}", []commandPeer{gnu("md5sum"), rhash("--md5")}},
		{"256 files of 4 MiB, SHA-256", 1 << 30, medium, "-a sha256 {}", []commandPeer{openssl("-sha256", 1.5), rhash("--sha256")}},
		{"256 files of 4 MiB, SHA-512", 1 << 30, medium, "-a sha512 {}", []commandPeer{openssl("-sha512", 2.5), rhash("--sha512")}},
		{"256 files of 4 MiB, BLAKE2b", 1 << 30, medium, "{}", []commandPeer{onAllCores("medium", 256, "b2sum", "", 0)}},
		{"256 files of 4 MiB, --audit of MD5", 1 << 30, audited, "--quiet --audit known medium",
			[]commandPeer{{name: "hashdeep -a", line: "hashdeep -c md5 -r -l -a -k known medium", target: 5}}},
		{"one file of 256 MiB, MD5", 256 << 20, large, "-a md5 {}", []commandPeer{gnu("md5sum")}},
		{"one file of 256 MiB, --etag 8MiB", 256 << 20, large, "--etag 8MiB {}",
			[]commandPeer{{name: "md5sum", line: "md5sum {}", digest: plainETag}}},
		{"20,000 files under 4 KiB, MD5", 0, small, "-a md5 -r small", []commandPeer{onAllCores("small", 20_000, "md5sum", "", 1)}},
		{"one tiny file, MD5", 0, tiny, "-a md5 {}", []commandPeer{gnu("md5sum")}},
	}
}

var hexDigest = regexp.MustCompile(`[0-9a-f]{32,}(-[0-9]+)?`)

// row makes and checks nothing until it is run, so that -run saves time and space.
// A contender's first run, which is never timed, is the one that is checked.
func (w workshop) row(c commandDuel) duel.Row {
	files := sync.OnceValue(c.files)
	fill := func(line string) string { return strings.ReplaceAll(line, "{}", files()) }
	digests := func(line string) []string {
		return slices.Sorted(slices.Values(hexDigest.FindAllString(string(w.output(fill(line))), -1)))
	}
	contender := func(line string, check func()) func(int) {
		return func(n int) {
			for range n {
				if check != nil {
					check()
					check = nil
				} else {
					w.must(w.command(fill(line)).Run())
				}
			}
		}
	}
	ours := sync.OnceValue(func() []string { return digests("./hotsum " + c.ours) })
	row := duel.Row{Name: c.name, Bytes: c.bytes, Ours: contender("./hotsum "+c.ours, func() { ours() }), Turns: 3}
	for _, p := range c.peers {
		if !w.has(p.line) {
			log.Printf("%s: leaving out %s, which is not installed", c.name, p.name)
			continue
		}
		row.Peers = append(row.Peers, duel.Contender{Name: p.name, Kind: p.kind, Target: p.target, Run: contender(p.line, func() {
			want := digests(cmp.Or(p.checkedLine, p.line))
			if p.digest != nil {
				file, err := os.ReadFile(filepath.Join(w.dir, files()))
				w.must(err)
				want = []string{p.digest(file)}
			}
			if !slices.Equal(ours(), want) {
				w.must(fmt.Errorf("%s: hotsum and %s disagree", c.name, p.name))
			}
		})})
	}
	return row
}

// has reports whether the program that a line runs, perhaps through xargs, is there.
func (w workshop) has(line string) bool {
	words := strings.Fields(line)
	program := words[0]
	if program == "xargs" {
		program = words[len(strings.Fields("xargs -a LIST -P -n"))]
	}
	if strings.HasPrefix(program, "./") {
		program = filepath.Join(w.dir, program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func plainETag(file []byte) string {
	var sums []byte
	for ; len(file) > 0; file = file[8<<20:] {
		sum := md5.Sum(file[:8<<20])
		sums = append(sums, sum[:]...)
	}
	return fmt.Sprintf("%x-%d", md5.Sum(sums), len(sums)/md5.Size)
}

// makeFiles fills a directory, lists it in NAME.list, and returns the names.
func (w workshop) makeFiles(name string, count int, size func() int) string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s/%03d/%03d", name, i/1000, i%1000)
		w.write(names[i], random.Bytes(size()))
	}
	w.write(name+".list", []byte(strings.Join(names, "\n")))
	w.output("sync -f .") // or the disk would be written during the timing
	return strings.Join(names, " ")
}

func (w workshop) write(name string, data []byte) {
	path := filepath.Join(w.dir, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, data, 0o600))
}

func (w workshop) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = w.dir
	return cmd
}

func (w workshop) output(line string) []byte {
	cmd := w.command(line)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	w.must(err)
	return out
}

func (w workshop) must(err error) {
	if err != nil {
		os.RemoveAll(w.dir)
		log.Fatalf("hotsum suite: %v", err)
	}
}
