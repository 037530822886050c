package cli

import (
	"errors"
	"fmt"

	"github.com/hotpath/hotpath/cmd/hotsum/internal/algo"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/pipeline"
	"github.com/hotpath/hotpath/cmd/hotsum/internal/sumfile"
)

// A lineParser turns the lines of lists into entries, under the options' rules.
type lineParser struct {
	*options
	gnuParser sumfile.GNUParser
	clues     sumfile.Clues
	fromStdin bool
}

var errImproper = errors.New("improperly formatted")

func (o *options) newLineParser() *lineParser {
	return &lineParser{options: o, gnuParser: sumfile.GNUParser{Algorithm: o.gnu}}
}

func (p *lineParser) startList(name string) {
	p.fromStdin = name == pipeline.StdinName
	p.clues = sumfile.NewClues(name, p.algorithm)
	if p.bits != 0 || !p.keying.IsZero() {
		p.clues = p.clues.OrElse(algo.BLAKE2b) // which these options would have written
	}
}

func (p *lineParser) parse(line string) (e sumfile.Entry, inferred bool, err error) {
	if p.gnu != 0 {
		var ok bool
		if e, ok = p.gnuParser.Parse(line); !ok {
			err = errImproper
		}
	} else {
		if e, err = sumfile.Parse(line); err == nil && e.Spec.Algorithm == 0 {
			e.Spec, err = p.clues.Identify(len(e.Digest))
			inferred = true
		}
		if err == nil {
			err = p.admit(e.Spec)
		}
	}
	if err == nil && p.fromStdin && e.Name == pipeline.StdinName {
		err = errors.New("it names standard input, which is the list itself")
	}
	return e, inferred, err
}

// admit keeps a list from choosing a weaker check than the user asked for:
// whoever can edit it could otherwise pass a keyed check without the key.
func (p *lineParser) admit(spec algo.Spec) error {
	const shortestMAC = 16
	var err error
	switch {
	case p.bits != 0 && uint64(8*spec.Size) != p.bits:
		err = fmt.Errorf("the digest has %d bits, but -l asks for %d", 8*spec.Size, p.bits)
	case p.keying.IsZero():
	case p.bits == 0 && p.keying.Key != nil && spec.Size < shortestMAC:
		err = fmt.Errorf("a keyed digest of %d bits can be guessed; to accept it, give -l %[1]d", 8*spec.Size)
	default:
		_, err = spec.New(p.keying)
	}
	if err != nil {
		return &sumfile.UncheckableError{Reason: err.Error()}
	}
	return nil
}
