package cli

import (
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/etag"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

const maxThreads = 1024

// A verbosity is set by the last of --status, --quiet and --warn.
type verbosity uint8

const (
	statusOnly verbosity = iota + 1
	failuresOnly
	everyWarning
)

type options struct {
	gnu   algo.Algorithm // of the GNU program whose name we run under, if any
	files []string

	help, version bool

	algorithm algo.Algorithm // zero if not given
	bits      uint64         // zero if not given
	keying    algo.Keying
	keyFile   *string

	style     sumfile.Style
	modeGiven bool // -b, -t or --tag
	recursive bool
	partSize  int64 // zero unless --etag

	check, ignoreMissing, strict bool
	verbosity                    verbosity
	wantETag                     *etag.ETag

	threads    int
	noProgress bool
}

// parseOptions may return an error along with help or version, which then come first.
func parseOptions(gnu algo.Algorithm, args []string) (*options, error) {
	o := &options{gnu: gnu, algorithm: gnu, threads: runtime.GOMAXPROCS(0)}
	flags := &flagSet{gnu: gnu != 0}
	o.defineGNUFlags(flags)
	if gnu == 0 {
		o.defineOwnFlags(flags)
	}
	var err error
	if o.files, err = flags.parse(args); err != nil {
		return o, err
	}
	if len(o.files) == 0 {
		o.files = []string{pipeline.StdinName}
		if o.recursive {
			o.files = []string{"."}
		}
	}
	if err := o.checkCombination(); err != nil {
		return o, err
	}
	return o, o.checkAlgorithm()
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
	if o.gnu != algo.MD5 {
		f.value("length", "l", o.setLength)
	}
}

func (o *options) defineOwnFlags(f *flagSet) {
	f.action("recursive", "r", func() { o.recursive = true })
	f.action("no-progress", "", func() { o.noProgress = true })
	f.value("algorithm", "a", func(s string) error {
		if o.algorithm = algo.Named(s); o.algorithm == 0 {
			return errors.New("choose md5, blake2b, blake2s, blake2bp or blake2sp")
		}
		return nil
	})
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

func (o *options) setLength(s string) (err error) {
	s = strings.TrimPrefix(strings.TrimLeft(s, " \t\n\v\f\r"), "+")
	if o.bits, err = strconv.ParseUint(s, 10, 64); err != nil || o.bits%8 != 0 {
		return errors.New("the length is a number of bits, and a multiple of 8")
	}
	return nil
}

func (o *options) verifying() bool { return o.check || o.wantETag != nil }

func (o *options) usesETags() bool { return o.partSize != 0 || o.wantETag != nil }

func (o *options) checkCombination() error {
	const onlyVerifying = " option is meaningful only when verifying checksums"
	verifying := o.verifying()
	for _, rule := range []struct {
		broken  bool
		message string
	}{
		{o.style.Tagged && !o.style.Binary, "--tag does not support --text mode"},
		{verifying && o.style.Zero, "the --zero option is not supported when verifying checksums"},
		{verifying && o.style.Tagged, "the --tag option is meaningless when verifying checksums"},
		{verifying && o.modeGiven, "the --binary and --text options are meaningless when verifying checksums"},
		{verifying && o.recursive, "the --recursive option is meaningless when verifying checksums"},
		{!verifying && o.ignoreMissing, "the --ignore-missing" + onlyVerifying},
		{!verifying && o.verbosity == statusOnly, "the --status" + onlyVerifying},
		{!verifying && o.verbosity == everyWarning, "the --warn" + onlyVerifying},
		{!verifying && o.verbosity == failuresOnly, "the --quiet" + onlyVerifying},
		{!verifying && o.strict, "the --strict" + onlyVerifying},
		{o.check && o.wantETag != nil, "--check reads a list and --check-etag one file: choose one"},
		{o.usesETags() && o.style.Tagged, "ETags have no --tag form"},
		{o.usesETags() && o.algorithm != 0 && o.algorithm != algo.MD5, "ETags are made of MD5 only"},
	} {
		if rule.broken {
			return errors.New(rule.message)
		}
	}
	return nil
}

// checkAlgorithm reads the key, and sees that it and the other parameters suit the algorithm.
func (o *options) checkAlgorithm() (err error) {
	if o.usesETags() {
		o.algorithm = algo.MD5
	}
	spec := o.spec()
	if o.bits > 8*algo.MaxSize || !spec.Algorithm.Allows(spec.Size) {
		return fmt.Errorf("invalid length: %d: %v digests have %s bits", o.bits, spec.Algorithm, lengthRange(spec.Algorithm))
	}
	if o.keyFile != nil {
		if o.keying.Key, err = readKey(*o.keyFile); err != nil {
			return fmt.Errorf("--key-file %s: %s", quote(*o.keyFile), describe(err))
		}
	}
	_, err = spec.New(o.keying)
	return err
}

func lengthRange(a algo.Algorithm) string {
	if a == algo.MD5 {
		return "128"
	}
	return "8 to " + strconv.Itoa(8*a.Full().Size)
}

// spec returns what to compute, when not checking.
func (o *options) spec() algo.Spec {
	spec := algo.BLAKE2b.Full()
	if o.algorithm != 0 {
		spec = o.algorithm.Full()
	}
	if o.bits != 0 {
		spec.Size = int(o.bits / 8)
	}
	return spec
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
