package md5_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/hotpath/hotpath/md5"
)

// Each request has its own goroutine and its own hash. Uploads that overlap
// share vector lanes, with no other change to the server.
func ExampleNewShared() {
	upload := func(w http.ResponseWriter, r *http.Request) {
		h := md5.NewShared()
		if _, err := io.Copy(h, r.Body); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%x"`, h.Sum(nil)))
	}

	w := httptest.NewRecorder()
	upload(w, httptest.NewRequest(http.MethodPut, "/object", strings.NewReader("abc")))
	fmt.Println(w.Header().Get("ETag"))
	// Output: "900150983cd24fb0d6963f7d28e17f72"
}
