package cli

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hotpath/hotpath/internal/kerneltest"
)

const xMD5 = "9dd4e461268c8034f5c8564e155c67a6"

func contents(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

// expectContents also sees that no draft is left.
func expectContents(t *testing.T, name, want string) {
	t.Helper()
	if got := contents(t, name); got != want {
		t.Errorf("%s is\n%q, want\n%q", name, got, want)
	}
	if drafts, _ := filepath.Glob(filepath.Join(filepath.Dir(name), ".*update")); drafts != nil {
		t.Errorf("%v is left", drafts)
	}
}

func TestUpdateCreatesWhatRecursionWrites(t *testing.T) {
	for _, c := range [][3]string{
		{"SUMS", "d", ""}, {"SUMS", "", ""}, {"SUMS", "./d/ -b", ""}, {"SUMS", "d --tag -l 256", ""}, {"SUMS", "d -a md5,sha256", ""},
		{"SUMS", "d --etag 2", ""}, {"SUMS", "d --salt s", ""}, {"SHA256SUMS", "d", "-a sha256"}, {"d/list.md5", "d", "-a md5"},
	} {
		inTree(t, map[string]string{"d/a/z": "1", "d/a.b": "222", "d/b": "3"})
		want := run("", "hotsum -r "+c[1]+" "+c[2]).stdout
		update := "hotsum --update " + c[0] + " " + c[1]
		expect(t, "", update, result{"d/a.b: ADDED\nd/a/z: ADDED\nd/b: ADDED\n", "3 added", 0})
		expectContents(t, c[0], want)
		before, _ := os.Stat(c[0])
		expect(t, "", update+" --quiet", result{})
		if after, _ := os.Stat(c[0]); !os.SameFile(before, after) {
			t.Errorf("%s replaced a list that was up to date", update)
		}
	}
}

func TestUpdateKeepsWhatIsNotAccepted(t *testing.T) {
	const (
		head, same, tail = "\uFEFF# note\r\n\r\nA heading\r\n", abcMD5 + " *d/same\n", "; end"
		rot, gone        = abcMD5 + " *d/rot\r\n", "00" + xMD5 + "000000 *d/gone\r\n"
		old, moved       = "d41d8cd98f00b204e9800998ecf8427e *d/old\r\n", "d41d8cd98f00b204e9800998ecf8427e *d/moved\r\n"
		newRot           = xMD5 + " *d/rot\r\n"
		added            = "\r\n11f6ad8ec52a2984abaafd7c3b516503785c2072 *d/new\r\n" + xMD5 + " *d/new\r\n"
		report           = "d/gone: MISSING\nd/moved: MOVED from d/old\nd/new: ADDED\nd/rot: CHANGED\n"
	)
	for accept, c := range map[string]struct {
		lines  string
		status int
	}{
		"":                                  {rot + gone, 1},
		"--accept changed":                  {newRot + gone, 1},
		"--accept missing":                  {rot, 1},
		"--accept changed,missing":          {newRot, 0},
		"--accept missing --accept changed": {newRot, 0},
	} {
		inTree(t, map[string]string{"d/same": "abc", "d/rot": "x", "d/moved": "", "d/new": "x", "SUMS": head + same + rot + gone + old + tail})
		expect(t, "", "hotsum --update SUMS d "+accept, result{report, "1 unchanged, 1 added, 1 missing, 1 changed, 1 moved", c.status})
		expectContents(t, "SUMS", head+same+c.lines+moved+tail+added)
	}
}

func TestUpdateWritesAsTheListDoes(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "d/b": "abc"})
	here, err := os.Getwd()
	must(t, err)
	sha512 := strings.Fields(run("abc", "hotsum -a sha512").stdout)[0]
	for _, c := range [][3]string{
		{"SUMS", abcMD5 + " d/%s\n", "./d"},
		{"SUMS", strings.ToUpper(abcMD5) + "  ./d/%s\r\n", "d"},
		{"SUMS", sha512 + "  d/%s\n", here + "/d"},
		{"SUMS", "MD5 (d/%[1]s) = " + abcMD5 + "\nSHA256 (d/%[1]s) = " + abcSHA256 + "\n", "d"},
		{"SUMS", abcMD5 + "  " + filepath.ToSlash(here) + "/d/%s\n", "d"},
		{"SUMS", referenceETag("abc", 2) + "  d/%s\n", "d --etag 2"},
		{"d/SUMS", abcMD5 + "  %s\n", "d"},
	} {
		line := func(name string) string { return fmt.Sprintf(c[1], name) }
		must(t, os.WriteFile(c[0], []byte(line("a")), 0o600))
		if got := run("", "hotsum --update "+c[0]+" "+c[2]); got.status != 0 {
			t.Errorf("%q: %+v", c, got)
		}
		expectContents(t, c[0], line("a")+line("b"))
	}
	// Only the move shows the algorithm.
	must(t, os.Remove("d/SUMS"))
	must(t, os.WriteFile("SUMS", []byte(sha512+"  c/a\n"), 0o600))
	expect(t, "", "hotsum --update SUMS d", result{"d/a: MOVED from c/a\nd/b: ADDED\n", "1 moved", 0})
	expectContents(t, "SUMS", sha512+"  d/a\n"+sha512+"  d/b\n")
}

func TestUpdateRefuses(t *testing.T) {
	good := md5Lines("d/a")
	for _, c := range [][3]string{
		{"-----BEGIN PGP SIGNED MESSAGE-----\n\n" + good + "-----BEGIN PGP SIGNATURE-----\n-----END PGP SIGNATURE-----\n", "d", "it is signed"},
		{"%%%% size,md5,filename\n3," + abcMD5 + ",d/a\n", "d", "line 2 has a form that hotsum cannot write"},
		{"d/a " + abcMD5, "d", "cannot write"},
		{"\xff\xfe" + strings.Join(strings.Split(good, ""), "\x00") + "\x00", "d", "UTF-16"},
		{strings.ReplaceAll(good+good, "\n", "\r"), "d", "CR alone"},
		{good + md5Lines("d/new")[1:], "d", "line 2 cannot be checked"},
		{referenceETag("abc", 2) + "  d/a\n", "d", "give the part size"},
		{"Dear diary\n", "d", "no checksum lines"},
		{good + md5Lines("gone"), "d typo", "may be mistyped"},
		{good + md5Lines("empty/gone"), "d empty", "empty: no file is there"},
		{good, "d --exclude *", "no file was verified"},
		{"00" + xMD5[2:] + "  elsewhere/a\n", "d", "none of its files was found"},
	} {
		inTree(t, map[string]string{"d/a": "abc", "d/new": "x", "SUMS": c[0]})
		must(t, os.Mkdir("empty", 0o700))
		if got := run("", "hotsum --accept changed,missing --update SUMS "+c[1]); got.status != 1 || !strings.Contains(got.stderr, c[2]) {
			t.Errorf("%q: %+v", c, got)
		}
		expectContents(t, "SUMS", c[0])
	}
	for args, cause := range map[string]string{"new typo": "mistyped", "new empty": "no file", "d": "not a regular file", "B3SUMS d": "with -a"} {
		expect(t, "", "hotsum --update "+args, result{"", cause, 1})
	}
	if entries, _ := os.ReadDir("."); len(entries) != 3 {
		t.Errorf("the directory has %v", entries)
	}

	must(t, os.WriteFile("SUMS", []byte(good), 0o600))
	t.Chdir("empty")
	must(t, os.WriteFile("unrelated", nil, 0o600))
	expect(t, "", "hotsum --update ../SUMS", result{"unrelated: ADDED\n", "name the directories", 1})
	expectContents(t, "../SUMS", good)
}

func TestUpdateMovesOnlyWhatBearsOutEveryLine(t *testing.T) {
	for _, lines := range []string{
		"MD5 (old) = " + xMD5 + "\nSHA256 (old) = " + abcSHA256 + "\n" + "MD5 (a) = " + xMD5 + "\n",
		md5Lines("old") + xMD5 + "  a\n" + "00" + xMD5[2:] + "  old\n",
	} {
		inTree(t, map[string]string{"a": "x", "new": "abc", "SUMS": lines})
		expect(t, "", "hotsum --update SUMS", result{"new: MOVED from old\n", "matches only some of the lines", 1})
		if got := contents(t, "SUMS"); strings.Count(got, "\n") != 3 || !strings.Contains(got, "old") {
			t.Errorf("the list is %q", got)
		}
	}
}

// The model is the digest that each name should have in the list, after any run of accidents.
func TestUpdateAgainstAModel(t *testing.T) {
	random := kerneltest.NewRand(4)
	inTree(t, map[string]string{"d/anchor": "abc"})
	disk, listed := map[string]string{"d/anchor": "abc"}, map[string]string{}
	for step := range 60 {
		for i := range 1 + random.IntN(4) {
			name, fresh := fmt.Sprint("d/", random.IntN(12)), fmt.Sprint("d/m", step, "-", i)
			switch data, exists := disk[name]; {
			case exists && random.IntN(3) == 0:
				must(t, os.Rename(name, fresh))
				delete(disk, name)
				disk[fresh] = data
			case exists && random.IntN(2) == 0:
				must(t, os.Remove(name))
				delete(disk, name)
			default:
				disk[name] = fresh
				must(t, os.WriteFile(name, []byte(fresh), 0o600))
			}
		}
		accept := pick(random, "", "--accept changed", "--accept missing", "--accept changed,missing")
		next := maps.Clone(disk)
		for name, was := range listed {
			_, exists := disk[name]
			moved := slices.ContainsFunc(slices.Collect(maps.Keys(disk)), func(other string) bool { return disk[other] == was && listed[other] == "" })
			if exists && !strings.Contains(accept, "changed") || !exists && !moved && !strings.Contains(accept, "missing") {
				next[name] = was
			}
		}
		listed = next
		var want []string
		for name, data := range listed {
			want = append(want, strings.Replace(run(data, "hotsum -a md5").stdout, " -", " "+name, 1))
		}
		got := run("", "hotsum --update MD5SUMS d "+accept)
		lines := slices.Sorted(strings.Lines(contents(t, "MD5SUMS")))
		if slices.Sort(want); !slices.Equal(lines, want) || (got.status == 0) != maps.Equal(listed, disk) {
			t.Fatalf("step %d, %q: %+v\n got %q\nwant %q", step, accept, got, lines, want)
		}
	}
}
