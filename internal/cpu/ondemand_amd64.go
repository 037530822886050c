//go:build !purego && !darwin

package cpu

func savesAVX512OnDemand() bool { return false }
