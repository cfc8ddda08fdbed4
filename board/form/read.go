package form

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/textutil"
)

// maxInteger is the largest integer that every JSON reader keeps exactly.
const maxInteger = 1<<53 - 1

// Read checks answers against their fields, and converts each to its field's type. A field with no answer takes its default.
// If answers are wrong, [refusal.Error.Fields] says what is wrong with each.
func Read(fields []Field, given map[string]Value) (map[string]Value, error) {
	values, problems := map[string]Value{}, map[string]string{}
	var names, messages []string
	size := 0
	for _, f := range fields {
		names = append(names, f.Name)
		v, ok := given[f.Name]
		if !ok {
			v = f.Default
		}
		v, err := f.read(v)
		if err == nil && v == "" && f.Required {
			err = errors.New("this is required")
		}
		if err != nil {
			problems[f.Name] = strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
			messages = append(messages, fmt.Sprintf("%s: %s", f.Name, err))
		} else if v != "" {
			values[f.Name], size = v, size+len(v)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, refusal.Invalid.Errorf("The form has no field %s. Its fields are: %s.", textutil.Quote(name), textutil.Join(names))
		}
	}
	if len(problems) > 0 {
		e := refusal.Invalid.Errorf("Some answers need correcting. %s.", textutil.Excerpt(strings.Join(messages, "; "), 2*refusal.MaxLine))
		e.Fields = problems
		return nil, e
	}
	if size > refusal.MaxBody {
		return nil, refusal.TooLarge.Errorf("The answers have %d bytes together; the limit is %d KiB. Shorten them.", size, refusal.MaxBody>>10)
	}
	return values, nil
}

// read converts v to the field's type. An empty answer gives the zero Value.
func (f *Field) read(v Value) (Value, error) {
	texts := slices.DeleteFunc(v.Texts(), func(text string) bool { return strings.TrimSpace(text) == "" })
	if len(texts) == 0 {
		return "", nil
	}
	if f.Type == MultiChoiceField {
		return f.readChoices(texts)
	}
	if len(texts) > 1 {
		return "", errors.New("give one value, not a list")
	}
	if f.Type == TextField {
		if refusal.CheckSize("answer", texts[0], refusal.MaxBody) != nil {
			return "", fmt.Errorf("give plain text of at most %d KiB", refusal.MaxBody>>10)
		}
		return ValueOf(textutil.LineEnds.Replace(texts[0])), nil
	}
	return f.readScalar(strings.TrimSpace(texts[0]))
}

// readScalar converts a single answer for any type of field but text and multi_choice.
func (f *Field) readScalar(text string) (Value, error) {
	switch f.Type {
	case NumberField:
		n, exact := exactNumber(text)
		return valueIf(n, exact, "give a number of up to 15 digits, like 12.5")
	case IntegerField:
		n, exact := exactNumber(text)
		return valueIf(int64(n), exact && n == math.Trunc(n) && math.Abs(n) <= maxInteger, "give a whole number of up to 15 digits")
	case BooleanField:
		yes, known := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(text)]
		return valueIf(yes, known, "give yes or no")
	case DateField:
		// A browser sends a year that was typed as 27 as the year 0027.
		day, err := time.Parse(time.DateOnly, text)
		return valueIf(text, err == nil && day.Year() >= 1000, "give a day, like 2026-12-31")
	case EmailField:
		return valueIf(text, textutil.IsEmail(text), "give an email address")
	case URLField:
		u, err := url.Parse(text)
		return valueIf(text, err == nil && u.Scheme != "" && u.Host != "", "give a whole address, like https://example.com")
	default:
		option, err := f.option(text)
		return ValueOf(option), err
	}
}

// exactNumber parses a number, and reports whether it survives being stored as a float64, as JSON readers do. 0.1 does, and
// 9007199254740993 does not.
func exactNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil || len(text) > refusal.MaxName {
		return 0, false
	}
	given, ok := new(big.Rat).SetString(text)
	kept, finite := new(big.Rat).SetString(strconv.FormatFloat(n, 'g', -1, 64))
	return n, ok && finite && given.Cmp(kept) == 0
}

// valueIf returns v as a Value if ok, and otherwise problem as an error.
func valueIf[T any](v T, ok bool, problem string) (Value, error) {
	if !ok {
		return "", errors.New(problem)
	}
	return ValueOf(v), nil
}

// option returns the option that text names, in any letter case.
func (f *Field) option(text string) (string, error) {
	i := textutil.Finder(f.Options)(text)
	if i < 0 {
		return "", errors.New("choose from " + textutil.QuoteAll(f.Options))
	}
	return f.Options[i], nil
}

func (f *Field) readChoices(texts []string) (Value, error) {
	// Callers whose arguments are all text send the list as JSON.
	if _, err := f.option(texts[0]); err != nil && len(texts) == 1 && json.Valid([]byte(texts[0])) {
		texts = Value(texts[0]).Texts()
		if len(texts) == 0 {
			return "", nil
		}
	}
	chosen, err := sliceutil.Map(sliceutil.Unique(texts), f.option)
	return ValueOf(sliceutil.Unique(chosen)), err
}
