package cli

import (
	"fmt"
	"os"
	"strings"
)

// A flagSet reads a command line as GNU's getopt_long does. Package pflag
// comes close, but it imports net, and with it cgo, which doubles the time
// that hotsum takes to start.
type flagSet struct {
	flags []flag
	// gnu admits abbreviations and POSIXLY_CORRECT. Those of hotsum's own options
	// could not stay unambiguous, and --key SECRET must not pass for --key-file.
	gnu bool
}

// A flag has either do or set.
type flag struct {
	long, short string
	do          func()
	set         func(value string) error
}

func (f *flagSet) action(long, short string, do func()) {
	f.flags = append(f.flags, flag{long: long, short: short, do: do})
}

func (f *flagSet) value(long, short string, set func(string) error) {
	f.flags = append(f.flags, flag{long: long, short: short, set: set})
}

// parse applies the options in order, and returns the operands.
func (f *flagSet) parse(args []string) (operands []string, err error) {
	_, posix := os.LookupEnv("POSIXLY_CORRECT")
	for len(args) > 0 && err == nil {
		switch arg := args[0]; {
		case arg == "--":
			return append(operands, args[1:]...), nil
		case strings.HasPrefix(arg, "--"):
			args, err = f.parseLong(arg[2:], args[1:])
		case len(arg) > 1 && arg[0] == '-':
			args, err = f.parseShort(arg[1:], args[1:])
		case posix && f.gnu:
			return args, nil
		default:
			operands, args = append(operands, arg), args[1:]
		}
	}
	return operands, err
}

func (f *flagSet) parseLong(arg string, rest []string) ([]string, error) {
	name, value, joined := strings.Cut(arg, "=")
	var found []flag
	for _, fl := range f.flags {
		if fl.long == name || f.gnu && strings.HasPrefix(fl.long, name) {
			found = append(found, fl)
		}
	}
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("unrecognized option %s", quote("--"+name))
	case len(found) > 1:
		return nil, fmt.Errorf("option --%s is ambiguous", name)
	case found[0].set != nil:
		return found[0].takeValue(value, joined, rest)
	case joined:
		return nil, fmt.Errorf("option --%s takes no value", found[0].long)
	}
	found[0].do()
	return rest, nil
}

func (f *flagSet) parseShort(letters string, rest []string) ([]string, error) {
	if letters == "" {
		return rest, nil
	}
	for _, fl := range f.flags {
		switch {
		case fl.short != letters[:1]:
		case fl.set != nil:
			return fl.takeValue(letters[1:], len(letters) > 1, rest)
		default:
			fl.do()
			return f.parseShort(letters[1:], rest)
		}
	}
	return nil, fmt.Errorf("unrecognized option %s", quote("-"+letters[:1]))
}

// takeValue uses value if it was joined to the option, and else the next argument.
func (fl flag) takeValue(value string, joined bool, rest []string) ([]string, error) {
	if !joined {
		if len(rest) == 0 {
			return nil, fmt.Errorf("option --%s needs a value", fl.long)
		}
		value, rest = rest[0], rest[1:]
	}
	if err := fl.set(value); err != nil {
		return nil, fmt.Errorf("--%s %s: %w", fl.long, quote(value), err)
	}
	return rest, nil
}
