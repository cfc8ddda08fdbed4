package mcpbridge

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/form"
	"docket/board/wire/record"
)

// valueField is the one field of the form that stands for a choice or a text.
const valueField = "value"

// inputRequests turns questions into elicitation forms: as many as fit in a reply, and at least one. The rest follow as those are answered.
func (b *bridge) inputRequests(questions []board.Question) mcp.InputRequestMap {
	requests, room := mcp.InputRequestMap{}, record.MaxReply-2000
	for _, q := range questions {
		fields := q.Fields
		if q.Kind != board.Form {
			fields = []form.Field{{Name: valueField, Label: "Answer", Type: form.TextField, Options: q.Options, Required: true}}
		}
		request := &mcp.ElicitParams{Mode: "form", Message: b.elicitMessage(q), RequestedSchema: schemaOf(fields)}
		text, _ := json.Marshal(request) // one that does not encode fails with the reply
		if room -= len(text); room < 0 && len(requests) > 0 {
			break
		}
		requests[q.ID] = request
	}
	return requests
}

// elicitMessage is the text above an elicitation form. It says who asks, since the person sees it away from the board. Details over
// 2,000 bytes stay behind the link.
func (b *bridge) elicitMessage(q board.Question) string {
	parts := []string{q.Prompt}
	if q.Details != "" && len(q.Details) <= 2000 {
		parts = append(parts, q.Details)
	} else if q.Details != "" {
		parts = append(parts, "Read the details at the link before you answer.")
	}
	return strings.Join(append(parts, fmt.Sprintf("Asked by %s on %s: %s", record.Author(q.AskedBy), q.Task, record.QuestionURL(b.site, q.ID))), "\n\n")
}

type formSchema struct {
	Type       string     `json:"type"`
	Properties properties `json:"properties"`
	Required   []string   `json:"required,omitempty"`
}

type property struct {
	Type    string     `json:"type"`
	Title   string     `json:"title,omitempty"`
	Format  string     `json:"format,omitempty"`
	Enum    []string   `json:"enum,omitempty"`
	Items   *property  `json:"items,omitempty"`
	Default form.Value `json:"default,omitempty"`
}

// properties keeps the fields in the asker's order, in which clients show them. A map would sort them.
type properties []form.Field

func (fields properties) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, f := range fields {
		member, err := json.Marshal(map[string]property{f.Name: propertyOf(f)})
		if err != nil {
			return nil, err
		}
		members = append(members, member[1:len(member)-1])
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

func schemaOf(fields []form.Field) formSchema {
	s := formSchema{Type: "object", Properties: fields}
	for _, f := range fields {
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
	return s
}

func propertyOf(f form.Field) property {
	p := property{Type: "string", Title: f.Label, Enum: f.Options, Default: f.Default}
	switch f.Type {
	case form.NumberField, form.IntegerField, form.BooleanField:
		p.Type = string(f.Type)
	case form.DateField, form.EmailField:
		p.Format = string(f.Type)
	case form.URLField:
		p.Format = "uri"
	case form.MultiChoiceField:
		p.Type, p.Enum, p.Items = "array", nil, &property{Type: "string", Enum: f.Options}
	}
	return p
}

type elicitAction string

const (
	accepted  elicitAction = "accept"
	declined  elicitAction = "decline"
	dismissed elicitAction = "cancel"
)

// readResponses reads the responses to the questions that are on offer, and no others.
func readResponses(offered []board.Question, responses map[string]json.RawMessage) (answers []board.NewAnswer, err error) {
	for _, q := range offered {
		var r struct {
			Action  elicitAction          `json:"action"`
			Content map[string]form.Value `json:"content"`
		}
		if responses[q.ID] == nil {
			continue
		}
		err := json.Unmarshal(responses[q.ID], &r)
		switch value := r.Content[valueField].Texts(); {
		case err != nil, r.Action != accepted && r.Action != declined && r.Action != dismissed:
			return nil, stillOpen(q, "A response has an action, which is accept, decline or cancel, and to accept an object as its content.")
		case r.Action == dismissed:
		case r.Action == declined:
			answers = append(answers, board.NewAnswer{Question: q.ID, Decline: true})
		case q.Kind == board.Form:
			answers = append(answers, board.NewAnswer{Question: q.ID, Values: r.Content})
		case len(value) != 1 || len(r.Content) != 1:
			return nil, stillOpen(q, "Its content has one field, value, with one answer.")
		default:
			answers = append(answers, board.NewAnswer{Question: q.ID, Value: value[0]})
		}
	}
	return answers, nil
}

func stillOpen(q board.Question, why string) error {
	return &board.Error{Code: board.Invalid, Message: "Question " + q.ID + " is still open. " + why}
}
