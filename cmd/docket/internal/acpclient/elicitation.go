package acpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	acp "github.com/coder/acp-go-sdk"

	"docket/board/form"
)

// The board's limits, in characters, less room for a number and an ellipsis.
const (
	maxLine = 990
	maxName = 90
)

// elicit puts the agent's form to a person.
func (s *session) elicit(request context.Context, params json.RawMessage) (acp.CreateElicitationResponse, *acp.RequestError) {
	cancelled := acp.CreateElicitationResponse{Cancel: &acp.CreateElicitationCancel{Action: "cancel"}}
	f, err := readForm(params, s.Task.Redact)
	if err != nil {
		s.Log.Say("The agent's question could not be asked: " + err.Error() + ".")
		return cancelled, acp.NewInvalidParams(err.Error())
	}
	t, ctx, done := s.join(request)
	defer done()
	if ctx.Err() != nil {
		return cancelled, nil
	}
	section := &section{"Question: " + shorten(f.Prompt, maxTitle)}
	s.Log.stream(section, "Waiting for an answer.\n")
	a, err := s.Task.Ask(ctx, f.Question)
	switch {
	case err != nil && ctx.Err() == nil:
		s.Log.stream(section, "It could not be asked: "+err.Error()+"\n")
		return cancelled, acp.NewInternalError(err.Error())
	case a.By == "":
		s.Log.stream(section, "Nobody answered.\n")
		return cancelled, nil
	}
	response, verb := acp.CreateElicitationResponse{Decline: &acp.CreateElicitationDecline{Action: "decline"}}, "Declined"
	if a.Accepted {
		response, verb = acp.CreateElicitationResponse{Accept: &acp.CreateElicitationAccept{Action: "accept", Content: f.content(a.Values)}}, "Answered"
	}
	s.Log.stream(section, verb+" by "+a.By+".\n")
	if a.Note != "" {
		// The interruption may come before the model has read the values, so they are repeated.
		s.passOn(request, t, fmt.Sprintf("Your question “%s”: %s by %s, with the note: %s%s", f.Prompt, verb, a.By, a.Note, summary(a.Values)))
	}
	return response, nil
}

// agentForm is an elicitation as a question, with the way back to the agent's names and values.
type agentForm struct {
	Question
	// properties has one entry for each field.
	properties []property
	redact     func(string) string
}

type property struct {
	name string
	// values gives the agent's value for each option that the person sees.
	values map[string]string
	// ownDefault is the agent's default for a field without options. The person sees it with its tokens blanked.
	ownDefault form.Value
}

// schema holds the parts of a property's schema that a field can show. The SDK's type is a union, which repeats them for each kind.
type schema struct {
	Type, Title, Description string
	Format                   acp.StringFormat
	Default                  form.Value
	Enum                     []string
	OneOf, AnyOf             []acp.EnumOption
	Items                    *schema
}

func readForm(params json.RawMessage, redact func(string) string) (f agentForm, err error) {
	f.redact = redact
	var r struct {
		Mode, Message   string
		RequestedSchema struct {
			Properties json.RawMessage
			Required   []string
		}
	}
	if err := json.Unmarshal(params, &r); err != nil {
		return f, err
	}
	if r.Mode != "form" {
		return f, fmt.Errorf("only forms are supported, and its mode is %q", shorten(r.Mode, 20))
	}
	f.Prompt = cmp.Or(f.fit(r.Message, maxLine), "The agent has a question.")
	if message := redact(r.Message); f.Prompt != strings.TrimSpace(message) {
		f.Details = message
	}
	// The properties are read one by one, since a map would lose their order.
	d := json.NewDecoder(bytes.NewReader(r.RequestedSchema.Properties))
	if first, _ := d.Token(); first != json.Delim('{') {
		return f, nil
	}
	for d.More() {
		key, _ := d.Token() // it is valid JSON, so this is a string
		name := fmt.Sprint(key)
		var s schema
		if err := d.Decode(&s); err != nil {
			return f, fmt.Errorf("the property %q: %w", shorten(name, 50), err)
		}
		if err := f.add(name, s, slices.Contains(r.RequestedSchema.Required, name)); err != nil {
			return f, err
		}
	}
	return f, nil
}

var fieldTypes = map[string]form.FieldType{
	"string": form.TextField, "number": form.NumberField, "integer": form.IntegerField, "boolean": form.BooleanField, "array": form.MultiChoiceField,
}

var formats = map[acp.StringFormat]form.FieldType{acp.StringFormatEmail: form.EmailField, acp.StringFormatUri: form.URLField, acp.StringFormatDate: form.DateField}

func (f *agentForm) add(name string, s schema, required bool) error {
	field := form.Field{Name: f.fit(name, maxName), Label: f.fit(joinPresent(s.Title, s.Description), maxLine), Type: fieldTypes[s.Type], Required: required}
	if field.Name == "" || slices.ContainsFunc(f.Fields, func(other form.Field) bool { return other.Name == field.Name }) {
		field.Name = strings.TrimSpace(fmt.Sprintf("%d. %s", len(f.Fields)+1, field.Name))
	}
	p := property{name: name, values: map[string]string{}}
	var defaults []string
	for i, o := range cmp.Or(s.Items, &s).options() {
		text := f.fit(joinPresent(cmp.Or(o.Title, o.Const), orZero(o.Description)), maxLine)
		if _, taken := p.values[text]; taken || text == "" {
			text = strings.TrimSpace(fmt.Sprintf("%d. %s", i+1, text))
		}
		field.Options, p.values[text] = append(field.Options, text), o.Const
		if slices.Contains(s.Default.Texts(), o.Const) {
			defaults = append(defaults, text)
		}
	}
	switch {
	case field.Type == "":
		return fmt.Errorf("the property %q has the type %q, which a form cannot take", shorten(name, 50), shorten(s.Type, 20))
	case field.Type == form.TextField && len(field.Options) > 0:
		field.Type = form.ChoiceField
	case field.Type == form.TextField:
		field.Type = cmp.Or(formats[s.Format], form.TextField)
	}
	if len(field.Options) == 0 {
		p.ownDefault, field.Default = s.Default, form.Value(f.redact(string(s.Default)))
	} else if len(defaults) > 0 {
		field.Default = form.TextValue(defaults...)
	}
	f.Fields, f.properties = append(f.Fields, field), append(f.properties, p)
	return nil
}

func (s *schema) options() []acp.EnumOption {
	options := slices.Concat(s.OneOf, s.AnyOf)
	if len(options) == 0 {
		for _, value := range s.Enum {
			options = append(options, acp.EnumOption{Const: value})
		}
	}
	return options
}

// content gives a person's values under the agent's own names, with its own value for each option.
func (f agentForm) content(values map[string]form.Value) map[string]acp.ElicitationContentValue {
	content := map[string]acp.ElicitationContentValue{}
	for i, field := range f.Fields {
		value, p := values[field.Name], f.properties[i]
		chosen := value.Texts()
		if len(chosen) == 0 {
			continue
		}
		keptDefault := slices.Equal(chosen, field.Default.Texts())
		for j, option := range chosen {
			chosen[j] = p.values[option]
		}
		switch field.Type {
		case form.ChoiceField:
			value = form.ValueOf(chosen[0])
		case form.MultiChoiceField:
			value = form.ValueOf(chosen)
		default:
			if keptDefault && p.ownDefault != field.Default {
				value = p.ownDefault
			}
		}
		var v acp.ElicitationContentValue
		if json.Unmarshal([]byte(value), &v) == nil { // the board has checked it against its field's type
			content[p.name] = v
		}
	}
	return content
}

func summary(values map[string]form.Value) (text string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text += "\n- " + name + ": " + string(values[name])
	}
	return text
}

func joinPresent(title, description string) string {
	if title == "" || description == "" {
		return title + description
	}
	return title + " — " + description
}

// fit blanks text, and makes it one line of at most n characters and an ellipsis. The board stores that unchanged, so an answer can
// be matched with its option.
func (f *agentForm) fit(text string, n int) string {
	line := []rune(oneLine(f.redact(text)))
	if len(line) > n {
		return string(line[:n]) + "…"
	}
	return string(line)
}
