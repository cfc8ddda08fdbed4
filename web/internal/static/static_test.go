package static

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestEachFileIsTheSameCompressedOrNot(t *testing.T) {
	t.Parallel()
	get := func(name, encoding string) *httptest.ResponseRecorder {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, Path(name), nil)
		r.Header.Set("Accept-Encoding", encoding)
		Serve(w, r)
		return w
	}
	for name, want := range files {
		plain, packed := get(name, ""), get(name, "gzip, br")
		unpacked, err := gzip.NewReader(packed.Body)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got, err := io.ReadAll(unpacked); err != nil || !bytes.Equal(got, want) || !bytes.Equal(plain.Body.Bytes(), want) {
			t.Errorf("%s differs: %v", name, err)
		}
		h := packed.Header()
		if h.Get("Content-Encoding") != "gzip" || h.Get("Content-Type") != plain.Header().Get("Content-Type") || !strings.Contains(h.Get("Vary"), "Accept-Encoding") {
			t.Errorf("%s has the headers %v", name, h)
		}
	}
}
