//go:build cgo

#include "peers.h"

// For some cores gcc would otherwise use only half of each register.
#ifdef __x86_64__
#pragma GCC target("prefer-vector-width=512")
#endif

// The barrier keeps the compiler from doing the work only once.
#define REPEATED for (; times > 0; times--, ({ __asm__ volatile("" ::: "memory"); }))

void mix(uint64_t *dst, const uint64_t *src, long n, long times) {
	REPEATED for (long i = 0; i < n; i++) {
		uint64_t x = src[i];
		x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
		x = (x ^ x >> 27) * 0x94d049bb133111eb;
		dst[i] = x ^ x >> 31;
	}
}

void upper(uint8_t *dst, const uint8_t *src, long n, long times) {
	REPEATED for (long i = 0; i < n; i++) {
		uint8_t c = src[i];
		dst[i] = 'a' <= c && c <= 'z' ? c - ('a' - 'A') : c;
	}
}

void grey(uint8_t *dst, const uint8_t *rgba, long n, long times) {
	REPEATED for (long i = 0; i < n; i++) {
		const uint8_t *p = rgba + 4 * i;
		dst[i] = (19595 * p[0] + 38470 * p[1] + 7471 * p[2] + (1 << 15)) >> 16;
	}
}

long count_above(const int64_t *xs, int64_t limit, long n, long times) {
	long count = 0;
	REPEATED for (long i = 0; i < n; i++) {
		count += xs[i] > limit;
	}
	return count;
}

void axpy(float a, const float *x, float *y, long n, long times) {
	REPEATED for (long i = 0; i < n; i++) {
		y[i] += a * x[i];
	}
}
