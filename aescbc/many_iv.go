package aescbc

// EncryptManyIV encrypts each job as a message of its own, starting from ivs[i].
// It takes only the key from a job's Encrypter and changes none, so jobs and
// goroutines may share one. In all else it is like [EncryptMany], and it also
// panics if the two slices differ in length.
//
//hotpath:noalloc
func EncryptManyIV(jobs []Job, ivs [][BlockSize]byte) {
	if len(jobs) != len(ivs) {
		panic("aescbc: EncryptManyIV needs as many IVs as jobs")
	}
	total, longest := 0, 0
	for i := range jobs {
		j := &jobs[i]
		j.check()
		total += len(j.Src)
		longest = max(longest, len(j.Src))
	}
	// Copying the keys takes as long as encrypting a few blocks.
	if total-longest > 4*fewBytes {
		encryptForks(jobs, ivs)
		return
	}
	for i := range jobs {
		j, iv := &jobs[i], ivs[i]
		j.E.s.encrypt(&iv, j.Dst, j.Src)
	}
}

func encryptForks(jobs []Job, ivs [][BlockSize]byte) {
	var ranks [window]rank
	var sorted, spare [window]uint8
	var streams [groupSize]Encrypter
	var forks [groupSize]Job
	for len(jobs) > 0 {
		n := min(len(jobs), window)
		var varying rank
		for i := range jobs[:n] {
			ranks[i] = rankOf(jobs[i].E.s.rounds, len(jobs[i].Src))
			varying |= ranks[i] ^ ranks[0]
		}
		sorted = inOrder
		for order := radixSort(sorted[:n], spare[:n], &ranks, varying); len(order) > 0; {
			together, forked := runLength(order[:min(len(order), groupSize)], ranks[:]), 0
			for _, i := range order[:together] {
				if j := &jobs[i]; streams[forked].s.fork(&j.E.s, &ivs[i], j.Dst, j.Src) {
					forks[forked] = Job{&streams[forked], j.Dst, j.Src}
					forked++
				}
			}
			if forked > 0 {
				batch{jobs: forks[:forked]}.encrypt(inOrder[:forked])
			}
			order = order[together:]
		}
		jobs, ivs = jobs[n:], ivs[n:]
	}
	erase(streams[:])
}

// fork makes s a stream with the key of shared and that IV, for a lane kernel to
// encrypt src into dst: kernels write to their streams. If the standard library
// holds the key, fork has that do the work at once, and reports false.
func (s *stream) fork(shared *stream, iv *[BlockSize]byte, dst, src []byte) (forLanes bool) {
	s.iv = *iv
	if shared.rounds == 0 {
		shared.encrypt(&s.iv, dst, src)
		return false
	}
	shared.tellRaceDetector(&s.iv, dst, src)
	s.rounds = shared.rounds
	// One by one, the copies are inline.
	to, from := &s.keys, &shared.keys
	to[0] = from[0]
	to[1] = from[1]
	to[2] = from[2]
	to[3] = from[3]
	to[4] = from[4]
	to[5] = from[5]
	to[6] = from[6]
	to[7] = from[7]
	to[8] = from[8]
	to[9] = from[9]
	to[10] = from[10]
	if s.rounds > 10 {
		copy(to[11:], from[11:])
	}
	return true
}
