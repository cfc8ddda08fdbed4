package server

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestARequestThatItsClientGaveUpIsNoWarning(t *testing.T) {
	var logged strings.Builder
	handler := logRequests(slog.New(slog.NewTextHandler(&logged, nil)), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	givenUp, giveUp := context.WithCancel(t.Context())
	giveUp()
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(givenUp, http.MethodGet, "/given-up", nil))
	handler.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/failed", nil))
	if got := logged.String(); strings.Contains(got, "/given-up") || !strings.Contains(got, "level=WARN") {
		t.Errorf("the log is:\n%s", got)
	}
}
