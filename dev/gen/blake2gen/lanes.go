package blake2gen

import "iter"

// In a lane kernel each word of the working vector is a register with one
// element for each lane. A second group of such registers hides the latency of
// the first. In the frame, four spills follow each group's state.
const (
	spillSlot = stateWords
	spills    = 4
)

// changedWords returns how much of each state a lane kernel writes back: up to
// the counter's end, in whole 16-byte chunks.
func (v variant) changedWords() int { return ((counterWord+2)*v.wordSize + 15) &^ 15 / v.wordSize }

// inGroups yields every pair once for each group.
func inGroups(pairs []pair, groups int) iter.Seq2[int, pair] {
	return func(yield func(int, pair) bool) {
		for i := range len(pairs) * groups {
			if !yield(i%groups, pairs[i/groups]) {
				return
			}
		}
	}
}
