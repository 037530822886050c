package cli

import (
	"os"
	"strings"
	"testing"
)

func TestAuditNamesEveryDifference(t *testing.T) {
	for _, options := range []string{"", "-a md5", "-a blake2s", "-a md5,sha256", "--etag 8M"} {
		inTree(t, map[string]string{"d/same": "1", "d/edited": "2", "d/old": "3", "d/gone": "4", "d/e/swap": "5", "d/swap": "6", "d/dir": "7"})
		list := run("", "hotsum -r ./d "+options).stdout
		must(t, os.WriteFile("d/list", []byte(list), 0o600))
		expect(t, "", "hotsum --audit d/list d", result{stderr: "hotsum: 7 unchanged, 0 added, 0 missing, 0 changed, 0 moved\n"})

		must(t, os.Rename("d/old", "d/e/new"))
		must(t, os.Remove("d/gone"))
		must(t, os.Remove("d/dir"))
		must(t, os.Mkdir("d/dir", 0o700))
		for name, data := range map[string]string{"d/edited": "x", "d/copy": "1", "d/dir/f": "y", "d/e/swap": "6", "d/swap": "5"} {
			must(t, os.WriteFile(name, []byte(data), 0o600))
		}
		const report = "d/copy: ADDED\nd/dir: MISSING\nd/dir/f: ADDED\nd/e/new: MOVED from d/old\n" +
			"d/e/swap: CHANGED\nd/edited: CHANGED\nd/gone: MISSING\nd/swap: CHANGED\n"
		for _, dirs := range []string{"", "d", "./d/ d/e d/copy"} {
			expect(t, "", "hotsum --audit ./d/list "+dirs, result{report, "1 unchanged, 2 added, 2 missing, 3 changed, 1 moved", 1})
		}
		expect(t, "", "hotsum --audit d/list --status", result{status: 1})
		if after, _ := os.ReadFile("d/list"); string(after) != list {
			t.Error("the list was written to")
		}
	}
}

func TestAuditOfDuplicates(t *testing.T) {
	inTree(t, map[string]string{"new/a": "abc", "new/b": "abc", "new/z": "abc"})
	const guess = "moves are among files of equal contents"
	for _, c := range []struct {
		list string
		want result
	}{
		{md5Lines("old/b", "x/a"), result{"new/a: MOVED from x/a\nnew/b: MOVED from old/b\nnew/z: ADDED\n", "2 " + guess, 1}},
		{md5Lines("p", "q", "r", "z"), result{"new/a: MOVED from p\nnew/b: MOVED from q\nnew/z: MOVED from z\nr: MISSING\n", "3 " + guess, 1}},
		{md5Lines("new/a", "new/b", "./new//a", "new/z", "new/z"), result{"", "3 unchanged", 0}},
		{md5Lines("gone", "new/a", "new/b", "./gone", "new/z"), result{"gone: MISSING\n", "1 missing", 1}},
		{md5Lines("new/a", "new/b", "new/z") + "0" + md5Lines("new/a")[1:], result{"new/a: CHANGED\n", "new/a: listed more than once", 1}},
		{"0" + md5Lines("new/a")[1:] + md5Lines("new/b", "new/z", "new/a"), result{"new/a: CHANGED\n", "2 unchanged, 0 added, 0 missing, 1 changed", 1}},
	} {
		expect(t, c.list, "hotsum --audit -", c.want)
	}
}

func TestAuditOfOddLists(t *testing.T) {
	inTree(t, map[string]string{"d/a": "abc", "d/b": "abc"})
	must(t, os.Mkdir("empty", 0o700))
	both := md5Lines("d/a", "d/b")
	moved := run("", "hotsum -a blake2sp -r d").stdout
	here, err := os.Getwd()
	must(t, err)
	for _, c := range []struct {
		list, args string
		want       result
	}{
		{md5Lines(here+"/d/a", `d\b`), "", result{"", "2 unchanged", 0}},
		{both, here, result{"", "2 unchanged", 0}},
		{both, "d/a --quiet", result{}},
		{both, "gone", result{"", "gone: ", 1}},
		{both, "d empty", result{"", "empty: no listed file is there", 1}},
		{both, "d empty --exclude empty", result{"", "2 unchanged", 0}},
		{both, "--exclude *", result{"", "no file was verified", 1}},
		{both, "d/a --exclude a --exclude b", result{"", "no file was verified", 1}},
		{both, "empty --status", result{status: 1}},
		{"", "empty", result{"", "no file was verified", 1}},
		{md5Lines("c"), "empty --ignore-missing", result{"", "no file was verified", 1}},
		{both + strings.Repeat(md5Lines(strings.Repeat("x/", 1<<18)), 3), "--exclude y", result{"", "names too long", 1}},
		{both + strings.Repeat(md5Lines(strings.Repeat("x", 30_000), strings.Repeat("y", 30_000)), 280), "", result{"", "names too long", 1}},
		{both + "prose\n", "", result{"", "2 unchanged", 0}},
		{both + md5Lines("c")[1:], "", result{"", "3: not checked: damaged line", 1}},
		{both + md5Lines("c"), "--ignore-missing", result{"", "1 missing", 0}},
		{"", "", result{"d/a: ADDED\nd/b: ADDED\n", "2 added", 1}},
		{"prose\n", "", result{"", "no properly formatted", 1}},
		// No file is where the list says, so nothing shows its algorithm.
		{strings.ReplaceAll(moved, "d/", "c/"), "", result{"d/a: MOVED from c/a\nd/b: MOVED from c/b\n", "2 moved", 1}},
		{md5Lines("d/a") + referenceETag("abc", 2) + "  d/b\n", "--etag 2", result{"", "2 unchanged", 0}},
	} {
		expect(t, c.list, "hotsum --audit - "+c.args, c.want)
	}
	// As "find . -type f | xargs md5sum >SUMS" leaves it.
	must(t, os.WriteFile("SUMS", []byte(both+md5Lines("./SUMS")), 0o600))
	expect(t, "", "hotsum --audit SUMS", result{"", "2 unchanged", 0})
}
