// Package a2aclient has a remote A2A agent do a task, for docket work --a2a. It knows the board only as a [Task].
//
// [Agent.Connect] reads the agent's card. [Job.Run] then sends the task, or takes up the remote task that a [Session] names,
// and follows it to its end. Every request passes through one transport, which reaches only the card's origin.
package a2aclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/a2aproject/a2a-go/v2/a2a"
	sdk "github.com/a2aproject/a2a-go/v2/a2aclient"
)

const (
	cardPath       = "/.well-known/agent-card.json"
	maxCard        = 1 << 20
	connectTimeout = 20 * time.Second
	// minSecret is the length of the shortest token that is blanked. A shorter one would match ordinary text.
	minSecret = 8
)

// Agent is a remote agent. It is safe for concurrent use.
type Agent struct {
	card  *url.URL
	token string
	http  *http.Client
	// stalled counts the jobs that are waiting for the agent to come back.
	stalled atomic.Int32
}

// New returns the agent whose card is at an address. An address with no path means the well-known one. The token may be empty.
func New(address, token string) (*Agent, error) {
	card, err := url.Parse(address)
	token = strings.TrimSpace(token)
	switch {
	case err != nil || card.Scheme != "http" && card.Scheme != "https" || card.Hostname() == "":
		return nil, errors.New("--a2a must be the address of an agent card, like https://agent.example.com" + cardPath)
	case card.User != nil:
		return nil, errors.New("--a2a cannot hold a user name or a password: put the agent's token in DOCKET_A2A_TOKEN")
	case strings.ContainsFunc(token, unicode.IsControl):
		return nil, errors.New("DOCKET_A2A_TOKEN holds a line break or another control character")
	case card.Path == "" || card.Path == "/":
		card.Path = cardPath
	}
	return &Agent{card: card, token: token, http: &http.Client{Transport: transport{origin: originOf(card), token: token, maxReply: maxReply}}}, nil
}

// ID tells this agent's sessions from those of others.
func (a *Agent) ID() string { return digest(originOf(a.card), a.card.Path, a.card.RawQuery)[:8] }

// blank hides the agent's token, which the agent may well quote.
func (a *Agent) blank(text string) string {
	if len(a.token) < minSecret {
		return text
	}
	return strings.ReplaceAll(text, a.token, strings.Repeat("x", len(a.token)))
}

// Connection is an agent whose card has been read.
type Connection struct {
	*Agent
	client  *sdk.Client
	streams bool
}

// Connect reads the card, and checks that the agent answers and takes the token. Its error is a [DownError] or a [SetupError].
func (a *Agent) Connect(ctx context.Context) (*Connection, error) {
	if a.stalled.Load() > 0 {
		return nil, DownError("a running task cannot reach it")
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	c, err := a.connect(ctx)
	if down, is := errors.AsType[DownError](err); is {
		return nil, DownError(a.blank(string(down)))
	} else if err != nil {
		return nil, SetupError(a.reason(err))
	}
	return c, nil
}

func (a *Agent) connect(ctx context.Context) (*Connection, error) {
	text, err := a.download(ctx, a.card.String(), maxCard)
	if err != nil {
		return nil, fmt.Errorf("its card could not be read: %w", err)
	}
	// The card's other parts are not needed, so a fault in them does no harm.
	var card struct {
		SupportedInterfaces []*a2a.AgentInterface
		Capabilities        struct{ Streaming bool }
	}
	if json.Unmarshal(text, &card) != nil || len(card.SupportedInterfaces) == 0 || slices.Contains(card.SupportedInterfaces, nil) {
		return nil, errors.New("what is at that address is not an agent card of A2A 1.0")
	}
	own := slices.DeleteFunc(slices.Clone(card.SupportedInterfaces), func(i *a2a.AgentInterface) bool { return !a.owns(i.URL) })
	if len(own) == 0 {
		return nil, fmt.Errorf("its card names the endpoint %.200q, which is not at %s: give --a2a the card's address at that origin, if you trust it",
			card.SupportedInterfaces[0].URL, originOf(a.card))
	}
	client, err := sdk.NewFromEndpoints(ctx, own, sdk.WithDefaultsDisabled(), sdk.WithJSONRPCTransport(a.http), sdk.WithRESTTransport(a.http))
	if err != nil {
		return nil, fmt.Errorf("it offers neither JSON-RPC nor HTTP+JSON of A2A 1.0 (%w)", err)
	}
	c := &Connection{Agent: a, client: client, streams: card.Capabilities.Streaming}
	switch err := c.probe(ctx); {
	case isDown(err) || isSetup(err):
		return nil, err
	case err != nil && !isClear(err) && !errors.Is(err, a2a.ErrInternalError): // what answered does not speak A2A
		return nil, DownError(a.reason(err))
	}
	return c, nil
}

// probe asks for a task that does not exist, which a working agent refuses.
func (c *Connection) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	_, err := c.client.GetTask(ctx, &a2a.GetTaskRequest{ID: "00000000-0000-0000-0000-000000000000"})
	return err
}

func (a *Agent) owns(address string) bool {
	u, err := url.Parse(address)
	return err == nil && originOf(u) == originOf(a.card)
}

func (a *Agent) download(ctx context.Context, address string, limit int64) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set(a2a.SvcParamVersion, string(a2a.Version))
	response, err := a.http.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode >= http.StatusInternalServerError:
		return nil, DownError(fmt.Sprintf("HTTP %d", response.StatusCode))
	case response.StatusCode != http.StatusOK:
		return nil, SetupError(fmt.Sprintf("it answers HTTP %d: check the address in --a2a", response.StatusCode))
	}
	return io.ReadAll(&limitedBody{ReadCloser: response.Body, left: limit})
}
