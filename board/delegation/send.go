package delegation

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"docket/board/form"
	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
	"docket/board/notify"
)

const (
	maxParts = 200
	maxID    = 200 // characters in the id of a message or a context
	maxTitle = 200 // characters; the description has the whole line
)

// Send is a message as it arrives. Its JSON is the fingerprint by which a repeat is known, and so a stored format.
type Send struct {
	// Project is the key of the project that it was sent to.
	Project string `json:"project"`
	// Task is the id of the task that it continues. Without one, it makes a task.
	Task      string  `json:"task"`
	ContextID string  `json:"context"`
	Message   Message `json:"message"`
	// Callback, if it is not nil, is added to the task. It holds secrets, and so is no part of the fingerprint.
	Callback *notify.Callback `json:"-"`
}

// Check refuses a message that is empty or too large. Files have their own limits.
func (s Send) Check() error {
	err := cmp.Or(
		refusal.CheckPresent("messageId", s.Message.ID),
		refusal.CheckLength("messageId", s.Message.ID, maxID),
		refusal.CheckLength("contextId", s.ContextID, maxID),
		refusal.CheckCount("parts", len(s.Message.Parts), maxParts),
	)
	switch size := s.Message.Size(); {
	case err != nil:
		return err
	case size > refusal.MaxBody:
		return refusal.TooLarge.Errorf("The message has %d bytes of text and data; the limit is %d KiB. Send more as a file.", size, refusal.MaxBody>>10)
	case s.Message.Body() == "":
		return refusal.Invalid.Errorf("The message is empty. Give a part with text, data or a file.")
	}
	return nil
}

// HasWords reports whether the message has any text or data, and not only files.
func (m Message) HasWords() bool {
	return slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Kind == DataPart || strings.TrimSpace(p.Text) != "" })
}

// Body is the message as Markdown: its text, and its data as JSON. A message that has only files names them.
func (m Message) Body() string {
	var blocks []string
	hasWords := m.HasWords()
	for _, p := range m.Parts {
		switch {
		case p.Kind == DataPart: // JSON cannot end the fence, since none of its lines starts with a backtick
			blocks = append(blocks, "```json\n"+string(p.Data)+"\n```")
		case strings.TrimSpace(p.Text) != "":
			blocks = append(blocks, p.Text)
		case p.Kind != TextPart && !hasWords:
			blocks = append(blocks, "See "+cmp.Or(p.Link, textutil.OneLine(p.Name), "the attached file"))
		}
	}
	return strings.Join(blocks, "\n\n")
}

// Title is the first line of the message's text, or "" if it has none.
func (m Message) Title() string {
	for line := range strings.Lines(m.text()) {
		if title := textutil.OneLine(headingMark.ReplaceAllString(line, "")); title != "" {
			return textutil.Excerpt(title, maxTitle)
		}
	}
	return ""
}

// headingMark starts a heading in Markdown, which a title does not render.
var headingMark = regexp.MustCompile(`^#{1,6} `)

func (m Message) text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Kind == TextPart {
			texts = append(texts, p.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n\n"))
}

// Start is the data part that starts a template.
type Start struct {
	Template string                `json:"template"`
	Inputs   map[string]form.Value `json:"inputs"`
}

// Start finds a data part that names a template and has no other keys than a [Start]. rest is the message without it.
// If there is none, the template's name is empty.
func (m Message) Start() (start Start, rest Message, _ error) {
	for i, p := range m.Parts {
		keys := objectOf(p.Data)
		delete(keys, "inputs")
		if len(keys) != 1 || keys["template"] == "" {
			continue
		}
		if json.Unmarshal(p.Data, &start) != nil || start.Template == "" {
			return start, m, refusal.Invalid.Errorf(`Start a template with data like {"template": "Release", "inputs": {"version": "1.2"}}.`)
		}
		return start, Message{ID: m.ID, Parts: slices.Concat(m.Parts[:i], m.Parts[i+1:])}, nil
	}
	return start, m, nil
}

// Answer is what a message says to a question. As a data part, it names the question that it is meant for.
type Answer struct {
	Question string                `json:"question"`
	Value    string                `json:"value"`
	Values   map[string]form.Value `json:"values"`
	Decline  bool                  `json:"decline"`
	Note     string                `json:"note"`
}

// NamedAnswer finds a data part that is an [Answer], with the message's text added to its note, or as its value if it gives none.
func (m Message) NamedAnswer() (a Answer, found bool) {
	for _, p := range m.Parts {
		a = Answer{}
		d := json.NewDecoder(bytes.NewReader(p.Data))
		d.DisallowUnknownFields()
		// A form may have a field named question, so the value must look like an id.
		if d.Decode(&a) != nil || len(a.Question) != len(textutil.NewID()) || strings.Trim(a.Question, "0123456789abcdef") != "" {
			continue
		}
		if a.Value == "" && a.Values == nil && !a.Decline {
			a.Value = m.text()
		} else {
			a.Note = strings.TrimSpace(a.Note + "\n\n" + m.text())
		}
		return a, true
	}
	return Answer{}, false
}

// AnswerTo reads a message as the answer to q. A form's values are a JSON object, as data or as text. A form with one field
// also takes plain text.
func (m Message) AnswerTo(q Question) (Answer, error) {
	if a, found := m.NamedAnswer(); found {
		return a, nil
	}
	a := Answer{Question: q.ID}
	if len(q.Fields) == 0 {
		a.Value = strings.TrimSpace(m.Body())
		return a, nil
	}
	data := slices.DeleteFunc(slices.Clone(m.Parts), func(p Part) bool { return p.Kind != DataPart })
	switch typed := objectOf([]byte(m.text())); {
	case len(data) == 1:
		a.Values, a.Note = objectOf(data[0].Data), m.text()
	case len(data) > 1:
	case typed != nil:
		a.Values = typed
	case len(q.Fields) == 1:
		a.Values = map[string]form.Value{q.Fields[0].Name: form.TextValue(m.text())}
	}
	if a.Values == nil {
		var names []string
		for _, f := range q.Fields {
			names = append(names, f.Name)
		}
		return a, refusal.Invalid.Errorf("Answer with one data part, an object with these keys: %s.", textutil.QuoteAll(names))
	}
	return a, nil
}

// objectOf returns nil for anything but a JSON object.
func objectOf(data []byte) (object map[string]form.Value) {
	if json.Unmarshal(data, &object) != nil {
		return nil
	}
	return object
}
