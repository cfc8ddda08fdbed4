package oauth

import (
	"errors"
	"net/http"
	"strings"

	"docket/board"
)

type errorCode string

const (
	invalidRequest          errorCode = "invalid_request"
	invalidClient           errorCode = "invalid_client"
	invalidGrant            errorCode = "invalid_grant"
	invalidTarget           errorCode = "invalid_target"
	invalidMetadata         errorCode = "invalid_client_metadata"
	invalidRedirect         errorCode = "invalid_redirect_uri"
	unsupportedGrantType    errorCode = "unsupported_grant_type"
	unsupportedResponseType errorCode = "unsupported_response_type"
	accessDenied            errorCode = "access_denied"
	temporarilyUnavailable  errorCode = "temporarily_unavailable"
)

type refusal struct {
	Code        errorCode `json:"error"`
	Description string    `json:"error_description"`
}

func (r refusal) Error() string { return r.Description }

// described keeps only the characters that RFC 6749 allows in an error's description.
func (r refusal) described() string {
	return strings.Map(func(c rune) rune {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return -1
		}
		return c
	}, r.Description)
}

// as gives a refusal of the board's an OAuth error code. A temporary error gets none, so that a client does not throw good tokens away.
func as(code errorCode, err error) error {
	e := board.ErrorOf(err)
	if e.Code == board.Unavailable || e.Code == board.RateLimited {
		return err
	}
	return refusal{code, e.Message}
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusBadRequest
	said, final := errors.AsType[refusal](err)
	if !final {
		e := board.ErrorOf(err)
		said, status = refusal{temporarilyUnavailable, e.Message}, http.StatusTooManyRequests
		w.Header().Set("Retry-After", "60")
		if e.Code != board.RateLimited {
			status = http.StatusServiceUnavailable
			s.log.Error("could not serve an OAuth request", "path", r.URL.Path, "error", e.Unwrap())
		}
	}
	reply(w, status, refusal{said.Code, said.described()})
}
