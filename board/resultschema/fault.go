package resultschema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"docket/board/internal/textutil"
)

// explain says where in v the library's error is, and what was wanted there. That error wraps one for each part on the way to the
// fault. Where a part applies to several items or members, they are checked again one by one. It makes at most maxSearches such
// searches, and returns how many it made.
func (s *Schema) explain(v value, err error, maxSearches int) (_ string, searches int) {
	at, place := step{part: s.root, value: v}, ""
	say := func(wanted string) (string, int) {
		return textutil.Excerpt(textutil.OneLine(cmp.Or(place, "it")), maxQuoted) + " " + wanted, searches
	}
	for {
		err = errors.Unwrap(err)
		path, deeper := pathOf(err)
		if !deeper {
			return say(at.wanted(err))
		}
		var candidates []step
		for next := range at.part.steps(at.value) {
			if next.part.path == path {
				candidates = append(candidates, next)
			}
		}
		if len(candidates) == 0 {
			return say("does not match")
		}
		next := candidates[0]
		// Which items or members these apply to is known only to the library.
		if keyword := next.part.keyword; next.part.path == at.part.path+"/"+keyword &&
			slices.Contains([]string{"unevaluatedItems", "unevaluatedProperties", "propertyNames"}, keyword) {
			return say(at.part.mustSatisfy(keyword))
		}
		if len(candidates) > 1 {
			next = step{}
			if searches < maxSearches {
				searches++
				next, err = s.firstFailing(candidates)
			}
			if next.part == nil {
				return say("holds something that does not match")
			}
		}
		if at = next; at.inside {
			place += "/" + pointerEscapes.Replace(at.value.name)
		}
	}
}

// pathOf returns the path of the part that one level of the library's error is about. It reports false for the fault itself.
func pathOf(err error) (string, bool) {
	inner := errors.Unwrap(err)
	if inner == nil {
		return "", false
	}
	path := strings.TrimPrefix(strings.TrimSuffix(err.Error(), ": "+inner.Error()), "validating ")
	return strings.TrimPrefix(path, "root"), true
}

// firstFailing returns the first of some steps with the same part that fails, and its error. The step is zero if there is none.
func (s *Schema) firstFailing(steps []step) (step, error) {
	// The library starts only at a root, so this one refers to the part. The loader gives it the schema from memory.
	ref := url.URL{Scheme: "result", Host: "schema", Path: "/", Fragment: steps[0].part.path}
	onlyPart, err := (&jsonschema.Schema{Schema: s.root.Schema.Schema, Ref: ref.String()}).Resolve(&jsonschema.ResolveOptions{
		Loader: func(*url.URL) (*jsonschema.Schema, error) { return s.root.Schema, nil },
	})
	if err != nil {
		return step{}, err
	}
	for _, next := range steps {
		if err := onlyPart.Validate(next.value.json); err != nil {
			return next, errors.Unwrap(err)
		}
	}
	return step{}, nil
}

// wanted words a fault, whose text starts with its keyword. The library's own words can hold the whole result.
func (at step) wanted(fault error) string {
	p, text := at.part, fault.Error()
	keyword, detail, _ := strings.Cut(text, ": ")
	switch {
	case keyword == "type":
		return fmt.Sprintf("must be of type %s, not %s", cmp.Or(p.Type, strings.Join(p.Types, " or ")), at.value.kind())
	case keyword == "enum":
		return "must be one of " + brief(p.Enum)
	case keyword == "const":
		return "must be " + brief(p.Const)
	case keyword == "required":
		return "must have " + names(strings.TrimPrefix(detail, "missing properties: "))
	case strings.HasPrefix(text, "unexpected additional properties "):
		return "must not have " + names(strings.TrimPrefix(text, "unexpected additional properties "))
	case strings.HasPrefix(keyword, "dependentRequired"):
		return "must have " + names(text[strings.LastIndex(text, " [")+1:])
	case keyword == "not" && brief(p.Schema) == "false":
		return "is not allowed"
	}
	return p.mustSatisfy(keyword)
}

func (p *part) mustSatisfy(keyword string) string {
	var keywords map[string]json.RawMessage
	text, err := json.Marshal(p.Schema)
	if err != nil || json.Unmarshal(text, &keywords) != nil || keywords[keyword] == nil {
		return "does not match"
	}
	return fmt.Sprintf("must satisfy %q: %s", keyword, brief(keywords[keyword]))
}

// names rewrites a list that the library printed as ["a" "b"].
func names(list string) string {
	return textutil.Excerpt(strings.ReplaceAll(strings.Trim(list, "[]"), `" "`, `", "`), maxQuoted)
}

// brief is the start of a piece of the schema, as JSON.
func brief[T any](piece T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(piece) //nolint:errchkjson // it came from JSON
	return textutil.Excerpt(strings.TrimSpace(text.String()), maxQuoted)
}
