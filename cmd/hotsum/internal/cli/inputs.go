package cli

import (
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/verify"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/walk"
)

// operands yields the names on the command line, or in the file of --files0-from.
func (c *command) operands(yield func(walk.Entry) bool) {
	if c.namesFile == nil {
		for _, name := range c.files {
			if !yield(walk.Entry{Name: name}) {
				return
			}
		}
		return
	}
	source, err := io.NopCloser(c.stdin), error(nil)
	if !isStdin(c.namesFile) {
		source, err = pipeline.Open(*c.namesFile)
	}
	if err == nil {
		defer source.Close()
		err = walk.ReadNames(*c.namesFile, source, yield)
	}
	if err != nil {
		yield(walk.Entry{Name: *c.namesFile, Err: err})
	}
}

// someOperands is operands, for a run that must verify something.
func (c *command) someOperands(yield func(walk.Entry) bool) {
	none := true
	for in := range c.operands {
		if none = false; !yield(in) {
			return
		}
	}
	if none {
		yield(walk.Entry{Name: *c.namesFile, Err: errors.New("it has no names, so nothing was verified")})
	}
}

// inputs yields the operands, with directories expanded if recursive.
func (c *command) inputs(w *walk.Walker) iter.Seq[walk.Entry] {
	if !c.recursive {
		return c.operands
	}
	return func(yield func(walk.Entry) bool) {
		for root := range c.operands {
			for in := range w.Files(root) {
				if !yield(in) {
					return
				}
			}
		}
	}
}

func (o *options) newWalker(closeFiles func()) *walk.Walker {
	return &walk.Walker{Exclusions: o.exclusions, Follow: o.follow, CloseFiles: closeFiles}
}

// tellPassedOver follows the walks of w.
func (c *command) tellPassedOver(w *walk.Walker) {
	var kinds []string
	if w.Links > 0 && c.follow {
		kinds = append(kinds, count(w.Links, "link that leads", "links that lead")+" nowhere or in a circle")
	} else if w.Links > 0 {
		kinds = append(kinds, count(w.Links, "symbolic link", "symbolic links")+" (see --follow)")
	}
	if w.Specials > 0 {
		kinds = append(kinds, count(w.Specials, "special file", "special files"))
	}
	if kinds != nil {
		c.remark("passed over %s: %s", count(w.Links+w.Specials, "entry", "entries"), strings.Join(kinds, ", "))
	}
}

func (c *command) newOpener() *verify.Opener {
	o := &verify.Opener{GNU: sumfile.GNUParser{Algorithm: c.gnu}, Audit: c.auditList != nil, Stdin: c.stdin}
	if c.gnu == 0 { // b2sum -c ignores -l
		o.Rules = sumfile.Rules{Chosen: c.algorithms, Size: int(c.bits / 8), Keying: c.keying}
	}
	return o
}
