package server

import (
	"log/slog"
	"net/http"
	"time"
)

// logRequests logs each request's method, path and status. It leaves out queries, headers and bodies, which can hold secrets.
func logRequests(log *slog.Logger, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, response := time.Now(), &statusWriter{w, http.StatusOK}
		next.ServeHTTP(response, r)
		level := slog.LevelDebug
		switch response.status {
		case http.StatusUnauthorized, http.StatusForbidden, http.StatusTooManyRequests:
			level = slog.LevelInfo
		case http.StatusInternalServerError, http.StatusServiceUnavailable:
			if r.Context().Err() == nil { // or else the client gave up, which is no fault
				level = slog.LevelWarn
			}
		}
		log.LogAttrs(r.Context(), level, "request", slog.String("method", r.Method), slog.String("path", r.URL.Path),
			slog.Int("status", response.status), slog.Duration("took", time.Since(began)), slog.String("from", r.RemoteAddr))
	})
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets streams flush through [http.ResponseController].
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
