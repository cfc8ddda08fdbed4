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
	"docket/board/account"
	"docket/board/outbound"
)

const (
	maxDocument  = 16 << 10
	documentTime = 5 * time.Second
)

// document is a Client ID Metadata Document. It gives the client's public keys, if it has any, in one of two ways.
type document struct {
	clientMetadata
	Keys    keySet `json:"jwks"`
	KeysURL string `json:"jwks_uri"`
}

// fetchClient is for the consent page. Nobody who is signed out and has no grant can make Docket fetch a document.
func (s *Server) fetchClient(ctx context.Context, id string) (account.OAuthClient, error) {
	d, err := s.fetchDocument(ctx, id)
	if err != nil {
		return account.OAuthClient{}, &board.Error{Code: board.Invalid, Message: "Docket cannot use this client's description: " + err.Error() + "."}
	}
	return account.OAuthClient(d.clientMetadata).Checked()
}

func (s *Server) fetchDocument(ctx context.Context, id string) (d document, err error) {
	if s.documents == nil {
		return d, errors.New("this server was started with --oauth-documents=false, so the client must register")
	}
	if !isDocumentAddress(id) {
		return d, errors.New("its address must start with https:// and have a path, with no user, fragment or dots")
	}
	if err := fetchJSON(ctx, s.documents, id, maxDocument, &d); err != nil {
		return d, err
	}
	if d.ID != id || d.Name == "" {
		return d, errors.New("it must have a client_name, and its own address as client_id")
	}
	return d, nil
}

func fetchJSON[T any](ctx context.Context, client *http.Client, address string, maxBytes int64, into *T) error {
	ctx, cancel := context.WithTimeout(ctx, documentTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "Docket")
	response, err := client.Do(request)
	if errors.Is(err, outbound.ErrPrivate) {
		return fmt.Errorf("%w, which needs --allow-network", outbound.ErrPrivate)
	} else if err != nil {
		return fmt.Errorf("%w. If this server cannot reach the internet, start it with --oauth-documents=false, and clients will register", cmp.Or(errors.Unwrap(err), err))
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("its address answered HTTP %d", response.StatusCode)
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxBytes)).Decode(into) != nil {
		return fmt.Errorf("it is not a JSON object of up to %d KiB", maxBytes>>10)
	}
	return nil
}

func isDocumentAddress(id string) bool {
	u, err := url.Parse(id)
	return err == nil && len(id) <= 1000 && u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 && u.User == nil && !strings.Contains(id, "#") &&
		!slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "." || part == ".." })
}
