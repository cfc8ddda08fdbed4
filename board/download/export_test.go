package download_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"docket/board"
	"docket/board/download"
)

func serve(t *testing.T, e *download.Exports, write func(io.Writer) error) (*httptest.ResponseRecorder, error) {
	w := httptest.NewRecorder()
	return w, e.Serve(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), board.Operator(), "a.csv", download.CSV, write)
}

func TestAnExportIsSentWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	for _, failure := range []error{nil, errors.New("the database went away")} {
		w, err := serve(t, new(download.Exports), func(w io.Writer) error {
			_, err := w.Write(make([]byte, size))
			return errors.Join(err, failure)
		})
		whole, nothing := w.Body.Len() == size, w.Body.Len()+len(w.Header()) == 0
		if !errors.Is(err, failure) || failure == nil && !whole || failure != nil && !nothing {
			t.Errorf("after %v: %v, and %d bytes", failure, err, w.Body.Len())
		}
	}
}

func TestOneCallerHasEightExportsAtMost(t *testing.T) {
	t.Parallel()
	var exports download.Exports
	for range 2 { // the second round finds the places free again
		started := 0
		var another func(io.Writer) error
		another = func(io.Writer) error {
			if started++; started > 100 {
				return errors.New("there is no limit")
			}
			_, err := serve(t, &exports, another)
			return err
		}
		if _, err := serve(t, &exports, another); started != 8 || board.ErrorOf(err).Code != board.RateLimited {
			t.Errorf("%d started, and then: %v", started, err)
		}
	}
}
