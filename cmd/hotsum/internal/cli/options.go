package cli

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/update"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/walk"
)

const maxThreads = 1024

var md5Only = []algo.Algorithm{algo.MD5}

// A verbosity is set by the last of --status, --quiet and --warn.
type verbosity uint8

const (
	statusOnly verbosity = iota + 1
	failuresOnly
	everyWarning
)

type options struct {
	gnu        algo.Algorithm // of the GNU program whose name we run under, if any
	files      []string
	noOperands bool    // so files has the default
	namesFile  *string // of --files0-from
	exclusions walk.Exclusions
	follow     bool

	help, version bool

	algorithms []algo.Algorithm // nil if not given
	bits       uint64           // zero if not given
	keying     algo.Keying
	keyFile    *string

	style     sumfile.Style
	modeGiven bool // -b, -t or --tag
	recursive bool
	partSize  int64 // zero unless --etag
	threshold *int64

	check, ignoreMissing, strict bool
	verbosity                    verbosity
	wantETag                     *etag.ETag
	auditList                    *string // of --audit or --update
	auditing, updating           bool
	accept                       update.Accept

	threads    int
	noProgress bool
}

// parseOptions may return an error along with help or version, which then come first.
func parseOptions(gnu algo.Algorithm, args []string) (*options, error) {
	o := &options{gnu: gnu, threads: runtime.GOMAXPROCS(0)}
	flags := &flagSet{gnu: gnu != 0}
	o.defineGNUFlags(flags)
	if gnu == 0 {
		o.defineOwnFlags(flags)
	} else {
		o.algorithms = []algo.Algorithm{gnu}
	}
	var err error
	if o.files, err = flags.parse(args); err != nil {
		return o, err
	}
	o.recursive = o.recursive || o.auditList != nil
	if o.noOperands = len(o.files) == 0 && o.namesFile == nil; o.noOperands {
		o.files = []string{pipeline.StdinName}
		if o.recursive {
			o.files = []string{"."}
		}
	}
	if err := o.checkCombination(); err != nil {
		return o, err
	}
	o.style.Tagged = o.style.Tagged || len(o.algorithms) > 1
	return o, o.checkAlgorithms()
}

func (o *options) defineGNUFlags(f *flagSet) {
	f.action("binary", "b", func() { o.modeGiven, o.style.Binary = true, true })
	f.action("text", "t", func() { o.modeGiven, o.style.Binary = true, false })
	f.action("tag", "", func() { o.modeGiven, o.style.Binary, o.style.Tagged = true, true, true })
	f.action("zero", "z", func() { o.style.Zero = true })
	f.action("check", "c", func() { o.check = true })
	f.action("ignore-missing", "", func() { o.ignoreMissing = true })
	f.action("strict", "", func() { o.strict = true })
	f.action("status", "", func() { o.verbosity = statusOnly })
	f.action("quiet", "", func() { o.verbosity = failuresOnly })
	f.action("warn", "w", func() { o.verbosity = everyWarning })
	f.action("version", "", func() { o.version = !o.help })
	shortHelp := ""
	if o.gnu == 0 {
		shortHelp = "h"
	}
	f.action("help", shortHelp, func() { o.help = !o.version })
	if o.gnu == 0 || o.gnu.Adjustable() {
		f.value("length", "l", o.setLength)
	}
}

func (o *options) defineOwnFlags(f *flagSet) {
	f.action("recursive", "r", func() { o.recursive = true })
	f.action("no-progress", "", func() { o.noProgress = true })
	f.value("algorithm", "a", o.setAlgorithms)
	f.value("audit", "", func(s string) error { o.auditList, o.auditing = &s, true; return nil })
	f.value("update", "", func(s string) error { o.auditList, o.updating = &s, true; return nil })
	f.value("accept", "", o.setAccept)
	f.action("follow", "L", func() { o.follow = true })
	f.value("exclude", "", o.exclusions.Add)
	f.value("files0-from", "", func(s string) error { o.namesFile = &s; return nil })
	f.value("threads", "j", func(s string) (err error) {
		if o.threads, err = strconv.Atoi(s); err != nil || o.threads < 1 || o.threads > maxThreads {
			return fmt.Errorf("choose a number from 1 to %d", maxThreads)
		}
		return nil
	})
	f.value("etag", "", func(s string) (err error) {
		o.partSize, err = etag.ParseSize(s)
		return err
	})
	f.value("etag-threshold", "", func(s string) (err error) {
		if o.threshold = new(int64); s != "0" {
			*o.threshold, err = etag.ParseSize(s)
		}
		return err
	})
	f.value("check-etag", "", func(s string) error {
		tag, err := etag.Parse(strings.TrimSpace(s))
		o.wantETag = &tag
		return err
	})
	f.value("key-file", "", func(s string) error { o.keyFile = &s; return nil })
	for name, field := range map[string]*[]byte{"salt": &o.keying.Salt, "personal": &o.keying.Personal} {
		f.value(name, "", func(s string) error { *field = []byte(s); return nil })
		f.value(name+"-hex", "", func(s string) (err error) {
			if *field, err = hex.DecodeString(s); err != nil {
				return errors.New("expected pairs of hexadecimal digits")
			}
			return nil
		})
	}
}

func (o *options) setAlgorithms(s string) error {
	o.algorithms = nil
	for name := range strings.SplitSeq(s, ",") {
		a := algo.Named(strings.TrimSpace(name))
		if a == 0 {
			return errors.New("choose " + algorithmNames() + ", or several with commas between")
		}
		if !slices.Contains(o.algorithms, a) {
			o.algorithms = append(o.algorithms, a)
		}
	}
	return nil
}

func (o *options) setAccept(s string) error {
	for kind := range strings.SplitSeq(s, ",") {
		switch strings.ToLower(strings.TrimSpace(kind)) {
		case "changed":
			o.accept.Changed = true
		case "missing":
			o.accept.Missing = true
		default:
			return errors.New("choose changed, missing, or both with a comma between")
		}
	}
	return nil
}

func algorithmNames() string {
	var names []string
	for _, a := range algo.All() {
		names = append(names, strings.ToLower(a.String()))
	}
	return strings.Join(names, ", ")
}

func (o *options) setLength(s string) (err error) {
	s = strings.TrimPrefix(strings.TrimLeft(s, " \t\n\v\f\r"), "+")
	if o.bits, err = strconv.ParseUint(s, 10, 64); err != nil || o.bits%8 != 0 {
		return errors.New("the length is a number of bits, and a multiple of 8")
	}
	return nil
}

func (o *options) verifying() bool { return o.check || o.wantETag != nil || o.auditList != nil }

func isStdin(name *string) bool { return name != nil && *name == pipeline.StdinName }

func (o *options) usesETags() bool { return o.partSize != 0 || o.wantETag != nil }

func (o *options) uploader() etag.Uploader {
	return etag.Uploader{PartSize: o.partSize, Threshold: *cmp.Or(o.threshold, &o.partSize)}
}

func (o *options) checkCombination() error {
	const onlyVerifying = " option is meaningful only when verifying checksums"
	verifying := o.verifying()
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.updating && (o.auditing || o.check || o.wantETag != nil), "--update verifies as well, and goes with none of --audit, --check and --check-etag"},
		{o.updating && (isStdin(o.auditList) || *o.auditList == ""), "--update needs the name of a file"},
		{o.accept != update.Accept{} && !o.updating, "the --accept option is meaningful only with --update"},
		{o.accept.Missing && o.ignoreMissing, "--accept missing drops the lines that --ignore-missing keeps: choose one"},
		{o.follow && !o.recursive, "the --follow option is meaningful only with --recursive, --audit or --update"},
		{o.threshold != nil && o.partSize == 0, "the --etag-threshold option is meaningful only with --etag"},
		{o.auditList != nil && (o.check || o.wantETag != nil), "--audit compares a list with a tree, and goes with neither --check nor --check-etag"},
		{o.namesFile != nil && len(o.files) > 0, "file operands cannot be combined with --files0-from"},
		{isStdin(o.namesFile) && isStdin(o.auditList), "--audit and --files0-from cannot both read standard input"},
		{len(o.exclusions) > 0 && !o.recursive, "the --exclude option is meaningful only with --recursive, --audit or --update"},
		{len(o.algorithms) > 1 && o.modeGiven && !o.style.Binary, "several algorithms need tagged lines, which have no --text mode"},
		{o.style.Tagged && !o.style.Binary, "--tag does not support --text mode"},
		{verifying && o.style.Zero, "the --zero option is not supported when verifying checksums"},
		{verifying && !o.updating && o.style.Tagged, "the --tag option is meaningless when verifying checksums"},
		{verifying && !o.updating && o.modeGiven, "the --binary and --text options are meaningless when verifying checksums"},
		{verifying && o.recursive && o.auditList == nil, "the --recursive option is meaningless when verifying checksums"},
		{!verifying && o.ignoreMissing, "the --ignore-missing" + onlyVerifying},
		{!verifying && o.verbosity == statusOnly, "the --status" + onlyVerifying},
		{!verifying && o.verbosity == everyWarning, "the --warn" + onlyVerifying},
		{!verifying && o.verbosity == failuresOnly, "the --quiet" + onlyVerifying},
		{!verifying && o.strict, "the --strict" + onlyVerifying},
		{o.check && o.wantETag != nil, "--check reads a list and --check-etag one file: choose one"},
		{o.usesETags() && o.style.Tagged, "ETags have no --tag form"},
		{o.usesETags() && o.algorithms != nil && !slices.Equal(o.algorithms, md5Only), "ETags are made of MD5 only"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// checkAlgorithms reads the key, and sees that it and the other parameters suit the algorithms.
func (o *options) checkAlgorithms() (err error) {
	if o.usesETags() {
		o.algorithms = md5Only
	}
	specs := o.specs(o.algorithms)
	for _, spec := range specs {
		if o.bits > 8*algo.MaxSize || !spec.Algorithm.Allows(spec.Size) {
			return fmt.Errorf("invalid length: %d: %v digests have %s bits", o.bits, spec.Algorithm, lengthRange(spec.Algorithm))
		}
	}
	if o.keyFile != nil {
		if o.keying.Key, err = readKey(*o.keyFile); err != nil {
			return fmt.Errorf("--key-file %s: %s", quote(*o.keyFile), describe(err))
		}
	}
	for _, spec := range specs {
		if _, err := spec.New(o.keying); err != nil {
			return err
		}
	}
	return nil
}

func lengthRange(a algo.Algorithm) string {
	most := strconv.Itoa(8 * a.Full().Size)
	if a.Adjustable() {
		return "8 to " + most
	}
	return most
}

// specs returns what to compute, when not checking. A length is for those
// algorithms that take one; if none does, all must have it.
func (o *options) specs(algorithms []algo.Algorithm) (specs []algo.Spec) {
	if algorithms == nil {
		algorithms = []algo.Algorithm{algo.BLAKE2b}
	}
	for _, a := range algorithms {
		spec := a.Full()
		if o.bits != 0 && (a.Adjustable() || !slices.ContainsFunc(algorithms, algo.Algorithm.Adjustable)) {
			spec.Size = int(o.bits / 8)
		}
		specs = append(specs, spec)
	}
	return specs
}

func readKey(name string) ([]byte, error) {
	const longest = 64
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	key, err := io.ReadAll(io.LimitReader(f, longest+1))
	switch {
	case err != nil:
		return nil, err
	case len(key) == 0:
		return nil, errors.New("the file is empty")
	case len(key) > longest:
		return nil, fmt.Errorf("a key has at most %d bytes, and every byte of the file counts, even a final newline", longest)
	}
	return key, nil
}
