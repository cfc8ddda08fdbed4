package template

import (
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"docket/board/internal/refusal"
	"docket/board/internal/textutil"
)

const dateInput = "date"

var (
	// placeholder finds {{name}}. A name has no dots, quotes or brackets, so that other programs' {{.Name}} stays text.
	placeholder = regexp.MustCompile(`\{\{ {0,4}(\pL(?:[\pL\pM\pN_ -]{0,38}[\pL\pM\pN_])?) {0,4}\}\}`)
	// blockStart finds the start of a block of Go's or Handlebars' templates, whose {{else}} and {{end}} are no inputs.
	blockStart = regexp.MustCompile(`\{\{[- ]*(?:#|(?:if|range|with|define|block) )`)
)

// field is one text of a step. escape writes a value so that it cannot change the text's structure.
type field struct {
	text   *string
	escape func(string) string
}

// fields lists the texts of a step that can hold inputs.
func (s *Step) fields() []field {
	all := []field{{&s.Title, asItIs}, {&s.Description, asItIs}}
	for i := range s.Labels {
		all = append(all, field{&s.Labels[i], withoutCommas})
	}
	for i := range s.Checklist {
		all = append(all, field{&s.Checklist[i], asItIs})
	}
	return append(all, field{&s.ResultSchema, inJSONString}) // in valid JSON, {{ can only be inside a string
}

func asItIs(value string) string { return value }

// withoutCommas keeps a value from adding labels of its own.
func withoutCommas(value string) string {
	return strings.Join(strings.FieldsFunc(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(textutil.Commas, r) }), " ")
}

func inJSONString(value string) string {
	quoted, _ := json.Marshal(value) // encoding a string never fails
	return string(quoted[1 : len(quoted)-1])
}

// parts splits a field into pairs of plain text and the name of the input that follows it, which may be empty.
func (f field) parts() iter.Seq2[string, string] {
	return func(yield func(plain, name string) bool) {
		rest, backslash, hasBlock := *f.text, f.escape(`\`), blockStart.MatchString(*f.text)
		for at := placeholder.FindStringSubmatchIndex(rest); at != nil; at = placeholder.FindStringSubmatchIndex(rest) {
			plain, whole, name := rest[:at[0]], rest[at[0]:at[1]], rest[at[2]:at[3]]
			rest = rest[at[1]:]
			plain, escaped := strings.CutSuffix(plain, backslash)
			ofActions := strings.HasSuffix(plain, "$") && whole[2] == ' ' // GitHub's ${{ matrix }}, but not a price, ${{amount}}
			if escaped || ofActions || hasBlock && slices.Contains([]string{"else", "end", "break", "continue"}, name) {
				plain, name = plain+whole, ""
			}
			if !yield(plain, name) {
				return
			}
		}
		yield(rest, "")
	}
}

// inputsOf lists the inputs that the steps use, each as it is first spelled. It refuses too many.
func inputsOf(steps []Step) ([]string, error) {
	names, seen := []string{}, map[string]bool{"": true, dateInput: true}
	for _, s := range steps {
		for _, f := range s.fields() {
			for _, name := range f.parts() {
				if key := textutil.NameKey(name); !seen[key] {
					names, seen[key] = append(names, name), true
				}
				if len(names) > MaxInputs {
					return nil, refusal.TooLarge.Errorf(`A template has at most %d inputs, and {{%s}} is one more. Write \{{%[2]s}} for text that is no input.`,
						MaxInputs, name)
				}
			}
		}
	}
	return names, nil
}

// Fill returns a copy of the steps for each set, with its inputs and the day filled in. A value is never read for inputs itself.
// The caller must still check each step as a new task, since a title may have become too long.
func (t Template) Fill(sets []Set, day time.Time) ([][]Step, error) {
	if err := refusal.CheckCount("copies of a template to start at once", len(sets), MaxSets); err != nil {
		return nil, err
	}
	if err := refusal.CheckCount("tasks to start at once", len(sets)*len(t.Steps), MaxTasksStarted); err != nil {
		return nil, err
	}
	f := filler{room: MaxBytesStarted}
	copies := make([][]Step, len(sets))
	for i, set := range sets {
		var err error
		f.values, err = t.values(set.Inputs)
		if err != nil {
			return nil, set.Refuse(err)
		}
		f.values[dateInput] = day.Format(time.DateOnly)
		copies[i], err = f.fillSteps(t.Steps)
		if err != nil {
			return nil, set.Refuse(err)
		}
	}
	return copies, nil
}

// values checks that the inputs are exactly the template's, and returns them by the keys of their names.
func (t Template) values(inputs []Input) (map[string]string, error) {
	values, find := map[string]string{}, textutil.Finder(t.Inputs)
	for _, in := range inputs {
		key := textutil.NameKey(in.Name)
		if key == dateInput {
			return nil, refusal.Invalid.Errorf("{{date}} is always the day of the start, so it takes no value. %s", t.listInputs())
		}
		if find(in.Name) < 0 {
			return nil, refusal.Invalid.Errorf("The template %s has no input %s. %s", textutil.Quote(t.Name), textutil.Quote(in.Name), t.listInputs())
		}
		if _, twice := values[key]; twice {
			return nil, refusal.Invalid.Errorf("The input %s is given twice. Give it once.", textutil.Quote(in.Name))
		}
		if err := refusal.CheckSize("input "+textutil.Quote(in.Name), in.Value, refusal.MaxBody); err != nil {
			return nil, err
		}
		values[key] = in.Value
	}
	missing := slices.DeleteFunc(slices.Clone(t.Inputs), func(name string) bool { return strings.TrimSpace(values[textutil.NameKey(name)]) != "" })
	if len(missing) > 0 {
		return nil, refusal.Invalid.Errorf("The template %s needs a value for %s. %s", textutil.Quote(t.Name), textutil.QuoteAll(missing), t.listInputs())
	}
	return values, nil
}

func (t Template) listInputs() string {
	if len(t.Inputs) == 0 {
		return "It takes no inputs."
	}
	return "Its inputs are: " + textutil.QuoteAll(t.Inputs) + "."
}

// filler counts each piece against room before it writes it, so that a short template and a long value cannot fill the memory.
type filler struct {
	values map[string]string
	room   int
}

func (f *filler) fillSteps(steps []Step) ([]Step, error) {
	steps = slices.Clone(steps)
	for i := range steps {
		s := &steps[i]
		s.Labels, s.Checklist = slices.Clone(s.Labels), slices.Clone(s.Checklist)
		for _, field := range s.fields() {
			if err := f.fill(field); err != nil {
				return nil, err
			}
		}
	}
	return steps, nil
}

func (f *filler) fill(field field) error {
	var filled strings.Builder
	for plain, name := range field.parts() {
		value := f.values[textutil.NameKey(name)]
		escaped := field.escape(value)
		f.room -= len(plain) + max(len(value), len(escaped)) // a value that escaping shortens has still been read
		if f.room < 0 {
			return refusal.TooLarge.Errorf("With the inputs filled in, the tasks would hold over %d MiB of text. Shorten the inputs, or start fewer at once.",
				MaxBytesStarted>>20)
		}
		filled.WriteString(plain)
		filled.WriteString(escaped)
	}
	*field.text = filled.String()
	return nil
}
