package notify

import (
	"context"
	"net/http"
	"strconv"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"docket/board/internal/store"
)

type webhookPayload struct {
	Type      string      `json:"type"`
	Timestamp time.Time   `json:"timestamp"`
	Data      webhookData `json:"data"`
}

type webhookData struct {
	Project      string         `json:"project,omitempty"`
	Seq          int64          `json:"seq,omitempty"`
	Task         string         `json:"task,omitempty"`
	Title        string         `json:"title,omitempty"`
	Parent       string         `json:"parent,omitempty"`
	URL          string         `json:"url"`
	By           string         `json:"by,omitempty"`
	Person       string         `json:"person,omitempty"`
	PersonEmail  string         `json:"person_email,omitempty"`
	Field        store.Property `json:"field,omitempty"`
	Before       string         `json:"before,omitempty"`
	After        string         `json:"after,omitempty"`
	Note         string         `json:"note,omitempty"`
	Comment      string         `json:"comment,omitempty"`
	Question     string         `json:"question,omitempty"`
	QuestionKind QuestionKind   `json:"question_kind,omitempty"`
	Text         string         `json:"text,omitempty"`
	Permission   bool           `json:"permission,omitempty"`
	// These are for the use of a standing permission.
	StandingPermission string `json:"standing_permission,omitempty"`
	AllowedBy          string `json:"allowed_by,omitempty"`
	Tool               string `json:"tool,omitempty"`
	// These are for a schedule: its id, and its template's name.
	Schedule string `json:"schedule,omitempty"`
	Template string `json:"template,omitempty"`
}

func (s *sender) callWebhook(ctx context.Context, d Delivery) Report {
	n := d.Notices[0]
	payload := webhookPayload{eventType(n), n.At, webhookData{
		Project: n.Project, Seq: n.Seq, Task: n.Task, Title: n.Title, Parent: n.Parent, URL: s.link(n),
		By: n.By, Person: n.Person, PersonEmail: n.PersonEmail,
		Field: n.Field, Before: n.Before, After: n.After, Note: n.Note,
		Comment: n.Comment, Question: n.Question, QuestionKind: n.QuestionKind, Text: n.Text, Permission: n.Permission,
	}}
	if data := &payload.Data; n.Event == store.EventPermissionUsed {
		data.StandingPermission, data.AllowedBy, data.Tool = n.Before, n.After, string(n.Field)
		data.Before, data.After, data.Field = "", "", ""
	}
	if data := &payload.Data; n.Event == store.EventSchedule {
		data.Schedule, data.Template = n.Before, n.After
		data.Before, data.After, data.Field = "", "", ""
	}
	return post(ctx, s.http, d.Address, payload, func(body []byte, h http.Header) error {
		signer, err := webhooks.NewWebhook(d.Secret)
		if err != nil {
			return err
		}
		now := time.Now() // not the board's clock, since the receiver compares it with its own
		signature, err := signer.Sign(n.ID, now, body)
		h.Set(webhooks.HeaderWebhookID, n.ID)
		h.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
		h.Set(webhooks.HeaderWebhookSignature, signature)
		return err
	})
}

func eventType(n Notice) string {
	switch {
	case n.Reason == ReasonTest:
		return "webhook.test"
	case n.Event == store.EventPermissionUsed:
		return string(n.Event)
	case n.Event == store.EventSchedule:
		return "schedule." + string(n.Field)
	case n.Question != "":
		return "question." + string(n.Event)
	case n.Task != "":
		return "task." + string(n.Event)
	}
	return "project." + string(n.Event)
}
