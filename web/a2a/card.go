package a2a

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/a2aproject/a2a-go/v2/a2a"

	"docket/board/delegation"
)

const tokenScheme a2a.SecuritySchemeName = "token"

// serveCard gives the extended card to a request with a token, and otherwise the public one.
func (h *handler) serveCard(w http.ResponseWriter, r *http.Request) {
	card, caching := h.publicCard(strings.ToUpper(r.PathValue("project"))), "max-age=300"
	if r.Header.Get("Authorization") != "" {
		c, err := h.authenticate(r)
		if err == nil {
			card, err = c.extendedCard(r.Context())
		}
		if err != nil {
			h.turnAway(w, r, restBinding, err)
			return
		}
		caching = "private, no-cache"
	}
	body, err := json.Marshal(card)
	if err != nil {
		h.turnAway(w, r, restBinding, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Vary", "Authorization")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(body))
}

// GetExtendedAgentCard gives the card with the project's name and templates.
func (*handler) GetExtendedAgentCard(ctx context.Context, _ *a2a.GetExtendedAgentCardRequest) (*a2a.AgentCard, error) {
	c := callOf(ctx)
	card, err := c.extendedCard(ctx)
	if err != nil {
		return nil, c.refuse(err)
	}
	return card, nil
}

// publicCard does not read the board, so it cannot tell whether the project exists. Nor does it give the program's version.
func (h *handler) publicCard(project string) *a2a.AgentCard {
	address := h.site + root + url.PathEscape(project)
	return &a2a.AgentCard{
		Name:        "Docket",
		Description: "A project on a Docket board, whose people and assistants work on the tasks that you send. A task can take days.",
		Version:     "1",
		SupportedInterfaces: []*a2a.AgentInterface{
			a2a.NewAgentInterface(address+"/jsonrpc", a2a.TransportProtocolJSONRPC),
			a2a.NewAgentInterface(address, a2a.TransportProtocolHTTPJSON),
		},
		Capabilities:       a2a.AgentCapabilities{Streaming: true, PushNotifications: true, ExtendedAgentCard: true},
		DefaultInputModes:  []string{"text/plain", "application/json", "*/*"},
		DefaultOutputModes: []string{"text/plain", "application/json", "*/*"},
		SecuritySchemes: a2a.NamedSecuritySchemes{
			tokenScheme: a2a.HTTPAuthSecurityScheme{Scheme: "Bearer", Description: "A Docket token, which a person makes on the Connect page."},
		},
		SecurityRequirements: a2a.SecurityRequirementsOptions{{tokenScheme: {}}},
		Skills: []a2a.AgentSkill{{
			ID: "task", Name: "Do a task", Tags: []string{"task"},
			Description: "Say what is to be done, with a title as the first line. Files are attached to the task.",
			Examples:    []string{"Translate the attached page into Korean"},
		}},
	}
}

func (c *call) extendedCard(ctx context.Context) (*a2a.AgentCard, error) {
	agent, err := c.board.Agent(ctx, c.actor, c.project)
	if err != nil {
		return nil, err
	}
	card := c.publicCard(agent.Key)
	card.Name, card.Version = agent.Name, c.version
	for _, t := range agent.Templates {
		card.Skills = append(card.Skills, skillOf(t))
	}
	return card, nil
}

func skillOf(t delegation.Template) a2a.AgentSkill {
	inputs := map[string]string{}
	for _, name := range t.Inputs {
		inputs[name] = "..."
	}
	example, _ := json.Marshal(map[string]any{"template": t.Name, "inputs": inputs}) // strings always encode
	return a2a.AgentSkill{
		ID: "template:" + t.Name, Name: t.Name, Tags: []string{"template"},
		Description: "Starts this template. Send a data part like the example, with a value for each input.",
		Examples:    []string{string(example)},
	}
}
