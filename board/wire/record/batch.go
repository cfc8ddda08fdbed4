package record

import (
	"encoding/json"
	"slices"

	"docket/board"
)

// Batch is the reply to a batch claim. What all of its held claims have in common is given once, and the rest on each claim.
type Batch struct {
	Next              string `json:"next,omitempty"`
	LeaseSeconds      int    `json:"lease_seconds,omitempty"`
	Parent            string `json:"parent,omitempty"`
	ParentTitle       string `json:"parent_title,omitempty"`
	ParentDescription string `json:"parent_description,omitempty"`
	// Parents takes the place of those three if the claims' parents differ.
	Parents []Parent `json:"parents,omitempty"`
	Rules
	Claims     []BatchClaim `json:"claims"`
	PassedOver []PassedOver `json:"passed_over,omitempty"`
}

// Parent is the parent of some of a batch's tasks.
type Parent struct {
	Key         string `json:"key"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
}

// Rules are what steps mostly inherit from their group.
type Rules struct {
	ResultSchema string `json:"result_schema,omitempty"`
	Retries      int    `json:"retries,omitempty"`
}

// BatchClaim is one claim of a batch.
type BatchClaim struct {
	ClaimID         string `json:"claim_id"`
	Key             string `json:"key,omitempty"`
	Title           string `json:"title,omitempty"`
	Description     string `json:"description,omitempty"`
	Ended           bool   `json:"ended,omitempty"`
	CancelRequested bool   `json:"cancel_requested,omitempty"`
	Parent          string `json:"parent,omitempty"`
	Rules
	LastFailure string `json:"last_failure,omitempty"`
	// Omitted names the fields of the whole task that have something which this reply leaves out or cuts.
	Omitted []board.BriefPart `json:"omitted,omitempty"`
}

// batchLimits says how many bytes of JSON each of a batch's texts may have.
type batchLimits struct{ line, description, shared int }

// batchSteps are the limits that [FitBatch] tries in turn. A new batch is chosen to fit within the first, as one claim always does. The
// others are for a repeated request whose tasks have grown since.
var batchSteps = []batchLimits{{1500, 8000, 4500}, {500, 1000, 4500}, {100, 100, 1000}, {}}

// nextRoom is how many bytes of a batch's reply are kept for its next and its lease.
const nextRoom = 1000

// BatchFits reports whether a tool's reply can hold a batch. See [board.NewBatch.Fits].
func BatchFits(b board.Batch) bool {
	return len(encode(batchSteps[0].batch(b))) <= MaxReply-nextRoom
}

// FitBatch returns a tool's reply, which has every claim of the batch. next words the advice for a form of it.
func FitBatch(b board.Batch, next func(*Batch) string) (text json.RawMessage) {
	for _, step := range batchSteps {
		r := step.batch(b)
		r.Next = next(r)
		if text = encode(r); len(text) <= MaxReply {
			break
		}
	}
	return text
}

// WholeBatch cuts nothing, for a reply that has no limit on its size.
func WholeBatch(b board.Batch) *Batch { return batchLimits{noLimit, noLimit, noLimit}.batch(b) }

func (l batchLimits) batch(b board.Batch) *Batch {
	r := &Batch{LeaseSeconds: int(b.Lease.Seconds()), Claims: Each(b.Claims, l.claim), PassedOver: PassedOverFor(b.SpentBudgets)}
	var held []*BatchClaim
	for i, c := range b.Claims {
		if c.Ended {
			continue
		}
		held = append(held, &r.Claims[i])
		if key := r.Claims[i].Parent; key != "" && !slices.ContainsFunc(r.Parents, func(p Parent) bool { return p.Key == key }) {
			r.Parents = append(r.Parents, Parent{key, cutTo(c.Parent.Title, l.line), cutTo(c.Parent.Description, l.shared)})
		}
	}
	r.ResultSchema = takeShared(held, func(c *BatchClaim) *string { return &c.ResultSchema })
	r.Retries = takeShared(held, func(c *BatchClaim) *int { return &c.Retries })
	if r.Parent = takeShared(held, func(c *BatchClaim) *string { return &c.Parent }); r.Parent != "" {
		r.ParentTitle, r.ParentDescription, r.Parents = r.Parents[0].Title, r.Parents[0].Description, nil
	}
	return r
}

// takeShared clears a field in every claim and returns its value, if all have the same. Otherwise it returns the zero value.
func takeShared[T comparable](claims []*BatchClaim, field func(*BatchClaim) *T) (shared T) {
	if len(claims) == 0 || slices.ContainsFunc(claims, func(c *BatchClaim) bool { return *field(c) != *field(claims[0]) }) {
		return shared
	}
	var none T
	for _, c := range claims {
		shared, *field(c) = *field(c), none
	}
	return shared
}

func (l batchLimits) claim(c board.BatchClaim) BatchClaim {
	r := BatchClaim{ClaimID: c.ClaimID, Key: c.Key, Ended: c.Ended, CancelRequested: c.CancelRequested}
	if l == (batchLimits{}) {
		if !c.Ended {
			r.Omitted = []board.BriefPart{"everything"}
		}
		return r
	}
	r.Parent, r.Retries, r.Omitted = c.Parent.Key, c.Retries, slices.Clone(c.Omitted)
	cut := func(text string, limit int, part board.BriefPart) string {
		short := cutTo(text, limit)
		if short != text && !slices.Contains(r.Omitted, part) {
			r.Omitted = append(r.Omitted, part)
		}
		return short
	}
	r.Title, r.Description = cut(c.Title, l.line, "title"), cut(c.Description, l.description, "description")
	r.LastFailure = cut(c.LastFailure, l.line, "earlier_attempts")
	cut(c.Parent.Title, l.line, "parent_title")
	cut(c.Parent.Description, l.shared, "parent_description")
	if cut(c.ResultSchema, l.shared, "result_schema") == c.ResultSchema { // half a schema is of no use
		r.ResultSchema = c.ResultSchema
	}
	return r
}

// cutTo shortens and marks a text whose JSON has more than size bytes.
func cutTo(text string, size int) string {
	const mostPerByte = len(`\u0000`)
	if len(text) < size/mostPerByte {
		return text
	}
	if short := prefixAsJSON(text, size); short != text {
		return short + CutMark
	}
	return text
}
