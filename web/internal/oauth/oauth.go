// Package oauth makes Docket an OAuth 2.1 authorization server for its own MCP addresses.
// It speaks the protocol. The rules of a grant are the board's, and the consent page is web's.
package oauth

import (
	"cmp"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"

	"docket/board"
	"docket/board/inflight"
)

// AuthorizePath is the path of the consent page.
const AuthorizePath = "/oauth/authorize"

const (
	tokenPath    = "/oauth/token"
	registerPath = "/oauth/register"
	revokePath   = "/oauth/revoke"
	serverPath   = "/.well-known/oauth-authorization-server"
	resourcePath = "/.well-known/oauth-protected-resource"

	maxBody = 64 << 10
)

// Options says what to serve.
type Options struct {
	Board *board.Board
	// PublicURL is the issuer. It has no final slash.
	PublicURL string
	// Documents fetches Client ID Metadata Documents, so it must keep off private networks. Without it, clients must register.
	Documents *http.Client
	// Logger is for internal errors. The default is [slog.Default].
	Logger *slog.Logger
}

// Server answers clients at /.well-known/, and at /oauth/ but for [AuthorizePath].
type Server struct {
	board     *board.Board
	issuer    string
	documents *http.Client
	log       *slog.Logger
	mux       *http.ServeMux
}

// New returns a server.
func New(o Options) *Server {
	s := &Server{o.Board, o.PublicURL, o.Documents, cmp.Or(o.Logger, slog.Default()), http.NewServeMux()}
	s.mux.HandleFunc("GET "+serverPath, s.describeServer)
	s.mux.HandleFunc("GET "+resourcePath, s.describeResource)
	s.mux.HandleFunc("GET "+resourcePath+"/", s.describeResource)
	s.mux.HandleFunc("POST "+registerPath, s.register)
	s.mux.HandleFunc("POST "+tokenPath, s.withForm(s.exchange))
	s.mux.HandleFunc("POST "+revokePath, s.withForm(s.revoke))
	return s
}

// ServeHTTP allows cross-origin requests from any site, since nothing here reads a cookie.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	if r.Method == http.MethodOptions {
		h.Set("Access-Control-Allow-Headers", "Authorization, *")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	s.mux.ServeHTTP(w, r)
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // it fails only if the client has gone
}

func (s *Server) withForm(h func(http.ResponseWriter, *http.Request, url.Values) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := r.ParseForm(); err != nil || len(r.PostForm) == 0 {
			s.refuse(w, r, unreadBody(r, err, refusal{invalidRequest, "Send a form of up to 64 KiB, as application/x-www-form-urlencoded."}))
			return
		}
		if err := checkOnce(r.PostForm); err != nil {
			s.refuse(w, r, err)
			return
		}
		if err := h(w, r, r.PostForm); err != nil {
			s.refuse(w, r, err)
		}
	}
}

// unreadBody says why a body could not be read: that the server is too busy, if waiting would help, and otherwise malformed.
func unreadBody(r *http.Request, err error, malformed refusal) error {
	if r.ContentLength > maxBody {
		return malformed
	}
	return inflight.Refusal(err, malformed)
}

func checkOnce(parameters url.Values) error {
	for name, values := range parameters {
		if len(values) > 1 {
			return refusal{invalidRequest, "The parameter " + name + " is given more than once."}
		}
	}
	return nil
}
