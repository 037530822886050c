package contract

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hotpath/hotpath/cmd/hotpath/internal/directive"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/facts"
	"github.com/hotpath/hotpath/cmd/hotpath/internal/source"
)

// linkedHelpers has the prefixes of functions that the runtime lends to the
// standard library, and that allocate nothing for each call.
var linkedHelpers = []string{
	"sync.runtime_procPin", "sync.runtime_procUnpin", "sync.runtime_LoadAcquintptr", "sync.runtime_StoreReluintptr",
	"sync.runtime_Sem", "sync.runtime_notifyList", "sync.runtime_randn", "sync.throw", "sync.fatal",
	"internal/sync.runtime_", "internal/sync.throw", "internal/sync.fatal",
	"sync/atomic.runtime_proc", "sync/atomic.StorePointer", "sync/atomic.SwapPointer", "sync/atomic.CompareAndSwapPointer",
	"internal/poll.runtime_Sem", "internal/poll.runtime_pollReset", "internal/poll.runtime_pollWait",
	"syscall.runtime_entersyscall", "syscall.runtime_exitsyscall",
	"time.now", "time.runtimeNow", "time.runtimeNano", "time.runtimeIsBubbled",
	"crypto/internal/fips140.getIndicator", "crypto/internal/fips140.setIndicator",
}

// A trail is a chain of calls from a contract's own code.
type trail struct {
	fn     *facts.Func
	parent *trail // nil for the first callee
}

func (t *trail) String() string {
	var names []string
	for ; t != nil; t = t.parent {
		if !t.fn.Wrapper {
			names = append(names, facts.ShortName(t.fn.Name))
		}
	}
	slices.Reverse(names)
	return strings.Join(names, " -> ")
}

// An outcome is the first allocation and the first blind spot below a call.
type outcome struct {
	alloc, blind string
	missing      []*facts.Package // whose facts are needed to see further
}

// exempt reports whether c passes over a site: one that can only end in a panic,
// or that is under a mayalloc. A mayalloc around c itself would void it, and
// does not count.
func (k *checker) exempt(c *contract, site facts.Site) bool {
	own := c.spanOf(c.node())
	waived := func(pos source.Pos) bool {
		return slices.ContainsFunc(k.waiversIn(pos.File), func(s span) bool {
			return s.has(pos) && (s.file != own.file || s.first > own.first || s.last < own.last)
		})
	}
	return site.Panics || waived(site.Pos) || slices.ContainsFunc(site.Via, func(f facts.Frame) bool { return waived(f.Pos) })
}

// waiversIn reads them on demand, since calls lead into packages that were not named.
func (k *checker) waiversIn(file string) []span {
	spans, ok := k.waivers[file]
	if !ok {
		contracts, _, _ := readContracts(file, k.prog.Source.Lines(file))
		for _, c := range contracts {
			if c.name == directive.MayAlloc {
				spans = append(spans, c.spanOf(c.node()))
			}
		}
		k.waivers[file] = spans
	}
	return spans
}

// harmless reports whether a call needs no following: assembly does not call the allocator.
func (k *checker) harmless(caller *facts.Func, call facts.Call) bool {
	lent := func(prefix string) bool { return strings.HasPrefix(call.Callee, prefix) }
	return call.Callee != "" && (slices.ContainsFunc(linkedHelpers, lent) || k.prog.IsAssembly(call.Callee, caller))
}

// follow searches all that a call can reach by static calls, nearest first.
func (k *checker) follow(c *contract, caller *facts.Func, call facts.Call) (o outcome) {
	var queue []*trail
	seen := map[*facts.Func]bool{}
	visit := func(from *trail, caller *facts.Func, call facts.Call) {
		if k.exempt(c, call.Site) || k.harmless(caller, call) {
			return
		}
		if callee := k.prog.Callee(call.Callee, caller); callee != nil {
			if !seen[callee] {
				seen[callee], queue = true, append(queue, &trail{callee, from})
			}
			return
		}
		if pkg := k.prog.PackageOf(call.Callee, caller); pkg != nil && !pkg.Diagnosed() && pkg.Path != "runtime" {
			o.missing = append(o.missing, pkg)
		}
		blind := fmt.Sprintf("the call to %s, which has no Go body here", facts.ShortName(call.Callee))
		if call.Callee == "" {
			blind = fmt.Sprintf("the call to %s, which is made through %s", cmp.Or(call.Expr, "a function"), call.Through())
		} else if strings.HasPrefix(call.Callee, "runtime.") {
			blind = "the call to " + call.Callee
		}
		if from != nil {
			blind += fmt.Sprintf(", in %s (%s)", from, call.Innermost())
		}
		o.blind = cmp.Or(o.blind, blind)
	}
	for visit(nil, caller, call); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		for _, a := range t.fn.Allocs {
			if !k.exempt(c, a.Site) {
				return outcome{alloc: fmt.Sprintf("in %s, %s (%s)", cmp.Or(t.String(), "the call"), a, a.Innermost())}
			}
		}
		for _, call := range t.fn.Calls {
			visit(t, t.fn, call)
		}
	}
	return o
}

// followCalls compiles the dependencies that contracts lead into.
func (k *checker) followCalls(ctx context.Context, contracts []*contract) error {
	for {
		var missing []*facts.Package
		for _, c := range contracts {
			if c.name == directive.NoAlloc {
				for _, site := range k.outwardCalls(c, k.funcs(c)) {
					missing = append(missing, k.follow(c, site.caller, site.call).missing...)
				}
			} else if c.name == directive.Inline && c.stmt != nil {
				for _, site := range directCalls(c, k.funcs(c)) {
					if pkg := k.prog.PackageOf(site.call.Callee, site.caller); pkg != nil && !pkg.Diagnosed() && pkg.Path != "runtime" {
						missing = append(missing, pkg)
					}
				}
			}
		}
		if len(missing) == 0 {
			return nil
		}
		if err := k.prog.Follow(ctx, missing); err != nil {
			return err
		}
	}
}

// outwardCalls returns the calls that c covers, less those of closures that it covers anyway.
func (k *checker) outwardCalls(c *contract, funcs []*facts.Func) (sites []callSite) {
	for _, f := range funcs {
		for _, call := range f.Calls {
			callee := k.prog.Callee(call.Callee, f)
			var ok bool
			if call.Pos, call.Via, ok = c.locate(call.Site); ok && (c.stmt != nil || !slices.Contains(funcs, callee)) {
				sites = append(sites, callSite{f, call})
			}
		}
	}
	return sites
}

func (k *checker) verifyNoalloc(c *contract, funcs []*facts.Func) {
	for _, f := range funcs {
		for _, a := range f.Allocs {
			if pos, via, ok := c.locate(a.Site); ok && !k.exempt(c, a.Site) {
				k.add(c, Broken, pos, "%s%s", a, inlinedIn(via))
			}
		}
	}
	for _, site := range k.outwardCalls(c, funcs) {
		if o := k.follow(c, site.caller, site.call); o.alloc != "" {
			k.add(c, Broken, site.call.Pos, "%s", o.alloc)
		} else if o.blind != "" {
			k.add(c, Unproven, site.call.Pos, "cannot see through %s%s", o.blind, inlinedIn(site.call.Via))
		}
	}
}
