package lanes

// SHA1 is apart from the other families, because dev/gen does not write its kernels.
var SHA1 = Family{}
