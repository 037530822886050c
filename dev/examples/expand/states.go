package expand

//hotpath:expand chachaAllFast
func chachaAllPlain(out, in [][16]uint32) {
	//hotpath:vector
	for i := range in {
		chachaPlain(&out[i], &in[i])
	}
}

//hotpath:expand keccakAllFast
func keccakAllPlain(states [][25]uint64) {
	//hotpath:vector
	for i := range states {
		keccakPlain(&states[i])
	}
}
