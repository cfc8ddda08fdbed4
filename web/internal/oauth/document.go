package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"docket/board"
	"docket/board/outbound"
)

const (
	maxDocument  = 16 << 10
	documentTime = 5 * time.Second
)

// fetchClient reads a Client ID Metadata Document. Only the consent page does, so nobody who is signed out can make Docket dial.
func (s *Server) fetchClient(ctx context.Context, id string) (board.OAuthClient, error) {
	m, err := s.fetchDocument(ctx, id)
	if err != nil {
		return board.OAuthClient{}, &board.Error{Code: board.Invalid, Message: "Docket cannot use this client's description: " + err.Error() + "."}
	}
	return board.OAuthClient(m).Checked()
}

func (s *Server) fetchDocument(ctx context.Context, id string) (m clientMetadata, err error) {
	if s.documents == nil {
		return m, errors.New("this server was started with --oauth-documents=false, so the client must register")
	}
	if !isDocumentAddress(id) {
		return m, errors.New("its address must start with https:// and have a path, with no user, fragment or dots")
	}
	ctx, cancel := context.WithTimeout(ctx, documentTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, id, nil)
	if err != nil {
		return m, err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Docket")
	response, err := s.documents.Do(request)
	if errors.Is(err, outbound.ErrPrivate) {
		return m, fmt.Errorf("%w, which needs --allow-network", outbound.ErrPrivate)
	} else if err != nil {
		return m, fmt.Errorf("%w. If this server cannot reach the internet, start it with --oauth-documents=false, and clients will register", cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return m, fmt.Errorf("its address answered HTTP %d", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxDocument)).Decode(&m) != nil:
		return m, errors.New("it is not a JSON object of up to 16 KiB")
	case m.ID != id || m.Name == "":
		return m, errors.New("it must have a client_name, and its own address as client_id")
	}
	return m, nil
}

func isDocumentAddress(id string) bool {
	u, err := url.Parse(id)
	return err == nil && len(id) <= 1000 && u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 && u.User == nil && !strings.Contains(id, "#") &&
		!slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "." || part == ".." })
}
