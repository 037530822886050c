package shared

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A goroutine that yields goes behind all others, and strangers, those that are
// not streams, may each run for 10 ms. The runtime counts runnable goroutines,
// but cannot say which are streams. So the ledger compares the time that streams
// account for with the time that has passed, and with what the process has used.
type ledger struct {
	work [maxCores]struct {
		atomic.Int64 // time that streams of any algorithm have run on a core
		lastAt       instant
		lastBy       atomic.Pointer[core]
		_            padding
	}

	auditing        sync.Mutex
	recent, earlier totals // at the last audit, and some ticks of processorTime ago
	alone           bool   // streams used most of the process's time up to earlier

	audited instant
	procs   atomic.Int64
	used    atomic.Int64 // processorTime
	// strangers is the processor time that no stream accounts for. Only its growth means anything.
	strangers atomic.Int64

	calmSince    instant // streams have had most of the time since then; 0 if they do not now
	trustedUntil instant // a yield has lately met other streams
	bannedUntil  instant // strangers have lately kept a stream waiting
}

type totals struct{ at, worked, used time.Duration }

var process ledger

const (
	auditInterval = 2 * time.Millisecond
	// A short message would feel one bad yield most, so it waits for a calm as
	// long as a stranger's time slice.
	longCalm = 10 * time.Millisecond
	// A ban lasts this many times the wait that caused it. Long streams renew it
	// without a yield, since the scheduler makes them wait in any case.
	banFactor = 16
	maxBan    = 2 * time.Second
)

// credit records that a stream has just run for d, on the core that its group knows as by.
func (l *ledger) credit(number int, by *core, now, d time.Duration) {
	w := &l.work[number]
	if w.lastBy.Load() != by { // a goroutine that writes to two hashes must count once
		w.lastBy.Store(by)
		d = min(d, now-w.lastAt.load())
	}
	w.lastAt.store(now)
	w.Add(int64(max(d, 0)))
}

// A mark is the start of a time in which a stream may wait.
type mark struct{ at, strangers time.Duration }

func (l *ledger) mark(now time.Duration) mark {
	l.refresh(now)
	return mark{now, time.Duration(l.strangers.Load())}
}

func (l *ledger) refresh(now time.Duration) {
	if now-l.audited.load() >= auditInterval && l.auditing.TryLock() {
		l.audit(now)
		l.auditing.Unlock()
	}
}

func (l *ledger) audit(now time.Duration) {
	since := l.recent.at
	if now-since < auditInterval {
		return
	}
	sums := totals{at: now, used: processorTime()}
	for i := range l.work {
		sums.worked += time.Duration(l.work[i].Load())
	}
	procs := time.Duration(runtime.GOMAXPROCS(0))
	// The clock gives the quicker answer, but only if other processes leave the cores alone.
	filled := (sums.worked-l.recent.worked)/procs >= (now-since)/5*3
	if sums.used-l.earlier.used >= 3*processorTick {
		l.alone = sums.worked-l.earlier.worked >= (sums.used-l.earlier.used)/4*3
		l.earlier = sums
	}
	if !filled && !l.alone {
		l.calmSince.store(0)
	} else if l.calmSince.load() == 0 {
		l.calmSince.store(since)
	}
	l.recent = sums
	l.procs.Store(int64(procs))
	l.used.Store(int64(sums.used))
	l.strangers.Store(int64(sums.used - sums.worked))
	l.audited.store(now)
}

// judge bans yields if strangers have had a quarter of the cores since start.
// Time that the system gave to other processes does not count against them.
func (l *ledger) judge(start mark, now time.Duration) {
	if wait := now - start.at; wait >= processorTick && start.at > 0 {
		l.banIfLost(start, l.mark(now), wait)
	}
}

// yield is runtime.Gosched, judged. It returns when it ended. Here the stream
// surely wants a core, so what counts is the time that the process was given.
func (l *ledger) yield() (now time.Duration) {
	start, used := l.mark(clock()), l.used.Load()
	runtime.Gosched()
	if now = clock(); now-start.at >= processorTick {
		end := l.mark(now)
		l.banIfLost(start, end, l.perCore(time.Duration(l.used.Load()-used)))
	}
	return now
}

func (l *ledger) banIfLost(start, end mark, available time.Duration) {
	if l.perCore(end.strangers-start.strangers)-processorTick > available/4 {
		l.bannedUntil.postpone(end.at + min(end.at-start.at, maxBan/banFactor)*banFactor)
	}
}

func (l *ledger) perCore(d time.Duration) time.Duration {
	return d / time.Duration(max(l.procs.Load(), 1))
}

// mayYield reports whether a yield is likely to meet only streams.
func (l *ledger) mayYield(now time.Duration, longMessage bool) bool {
	if now <= 0 || l.bannedUntil.ahead(now) {
		return false
	}
	if l.trustedUntil.ahead(now) {
		return true
	}
	l.refresh(now)
	since := l.calmSince.load()
	return since != 0 && (longMessage || now-since >= longCalm)
}
