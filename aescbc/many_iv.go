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
		forkAndEncrypt(jobs, ivs)
		return
	}
	for i := range jobs {
		j, iv := &jobs[i], ivs[i]
		j.E.s.encrypt(&iv, j.Dst, j.Src)
	}
}

func forkAndEncrypt(jobs []Job, ivs [][BlockSize]byte) {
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
			together := runLength(order[:min(len(order), groupSize)], ranks[:])
			for lane, i := range order[:together] {
				streams[lane].s.fork(&jobs[i].E.s, &ivs[i])
				forks[lane].E, forks[lane].Dst, forks[lane].Src = &streams[lane], jobs[i].Dst, jobs[i].Src
			}
			encryptForks(forks[:together])
			order = order[together:]
		}
		jobs, ivs = jobs[n:], ivs[n:]
	}
	erase(streams[:])
}

// encryptForks does jobs whose Encrypters are forks with keys of one size, longest first.
func encryptForks(jobs []Job) {
	rounds := jobs[0].E.s.rounds // 0 if the standard library holds any key
	for i := range jobs {
		j := &jobs[i]
		j.E.s.tellRaceDetector(&j.E.s.iv, j.Dst, j.Src)
		rounds &= j.E.s.rounds
	}
	if rounds != 0 {
		batch{jobs: jobs}.encrypt(inOrder[:len(jobs)])
		return
	}
	for _, j := range jobs {
		j.E.CryptBlocks(j.Dst, j.Src)
	}
}

// fork makes s a stream with the key of shared and that IV. Lane kernels write
// to their streams, so they cannot take a key that others may be using.
func (s *stream) fork(shared *stream, iv *[BlockSize]byte) {
	s.std, s.rounds, s.iv = shared.std, shared.rounds, *iv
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
}
