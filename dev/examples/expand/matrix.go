package expand

type matrix [4][4]float64

// productPlain sets c to the product of a and b.
//
//hotpath:expand productFast
//hotpath:nobounds
func productPlain(c, a, b *matrix) {
	for i := range 4 {
		for j := range 4 {
			sum := 0.0
			for k := range 4 {
				sum += a[i][k] * b[k][j]
			}
			c[i][j] = sum
		}
	}
}
