#include <stdint.h>

void mix(uint64_t *dst, const uint64_t *src, long n, long times);
void upper(uint8_t *dst, const uint8_t *src, long n, long times);
void grey(uint8_t *dst, const uint8_t *rgba, long n, long times);
long count_above(const int64_t *xs, int64_t limit, long n, long times);
void axpy(float a, const float *x, float *y, long n, long times);
