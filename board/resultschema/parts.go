package resultschema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/url"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"docket/board/internal/textutil"
)

const (
	// maxExpansion is how many parts may apply to one value, once references are followed.
	maxExpansion = 1000
	// maxPatternSize limits the instructions of all of a schema's patterns, where a{1000} has a thousand.
	maxPatternSize = 20_000
)

var typeNames = []string{"object", "array", "string", "number", "integer", "boolean", "null"}

// part is a schema or a subschema, with the parts that it applies.
type part struct {
	*jsonschema.Schema
	// path is its JSON Pointer in the schema, and keyword what it stands under there.
	path, keyword string
	// weight is about the bytes of its own keywords, and patternSize the instructions of its own patterns.
	weight, patternSize int

	// sameValue apply to the value that this part does. everyChild may apply to any item or member of it.
	sameValue, everyChild []*part
	// tuple applies to an array's first items, and moreItems to the rest.
	tuple     []*part
	moreItems *part
	// members and patterns apply to an object's members by their keys, and moreMembers to the rest. keys applies to the keys.
	members           map[string]*part
	patterns          []keyPattern
	moreMembers, keys *part

	// expansion is how many parts apply to one value through this one. It is negative while that is being counted.
	expansion int
}

type keyPattern struct {
	*regexp.Regexp
	part *part
}

// reader makes the parts of one schema.
type reader struct {
	draft       string
	parts       []*part
	byPath      map[string]*part
	patternSize int
	err         error // the first fault
}

// partsOf returns the root part, or says what keeps the library from checking results correctly and in good time.
func partsOf(root *jsonschema.Schema) (*part, error) {
	r := reader{draft: root.Schema, byPath: map[string]*part{}}
	top := r.read(root, "", "")
	for _, p := range r.parts {
		r.fail(p, r.followRef(p))
	}
	for _, p := range r.parts {
		r.fail(p, p.expand())
	}
	return top, r.err
}

func (r *reader) fail(p *part, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("at #%s, %w", textutil.Excerpt(p.path, maxQuoted), err)
	}
}

func (r *reader) read(s *jsonschema.Schema, path, keyword string) *part {
	p := &part{Schema: cmp.Or(s, new(jsonschema.Schema)), path: path, keyword: keyword}
	if s == nil {
		r.fail(p, errors.New("null is not a schema"))
	}
	r.parts, r.byPath[path] = append(r.parts, p), p
	r.fail(p, r.checkKeywords(p))
	own, _ := json.Marshal([]any{p.Enum, p.Const, p.Required, p.DependentRequired, p.DependencyStrings, p.Pattern}) // they came from JSON
	p.weight = len(path) + len(own) + len(p.Properties) + len(p.DependentSchemas) + len(p.DependencySchemas)

	r.named(p, "$defs", p.Defs)
	r.named(p, "definitions", p.Definitions)
	r.one(p, "contentSchema", p.ContentSchema)
	p.sameValue = present(slices.Concat(
		r.list(p, "allOf", p.AllOf), r.list(p, "anyOf", p.AnyOf), r.list(p, "oneOf", p.OneOf),
		[]*part{r.one(p, "not", p.Not), r.one(p, "if", p.If), r.one(p, "then", p.Then), r.one(p, "else", p.Else)},
		slices.Collect(maps.Values(r.named(p, "dependentSchemas", p.DependentSchemas))),
		slices.Collect(maps.Values(r.named(p, "dependencies", p.DependencySchemas))),
	))
	p.everyChild = present([]*part{
		r.one(p, "contains", p.Contains), r.one(p, "unevaluatedItems", p.UnevaluatedItems), r.one(p, "unevaluatedProperties", p.UnevaluatedProperties),
	})
	p.tuple = slices.Concat(r.list(p, "prefixItems", p.PrefixItems), r.list(p, "items", p.ItemsArray))
	p.moreItems = cmp.Or(r.one(p, "items", p.Items), r.one(p, "additionalItems", p.AdditionalItems))
	p.members = r.named(p, "properties", p.Properties)
	p.moreMembers, p.keys = r.one(p, "additionalProperties", p.AdditionalProperties), r.one(p, "propertyNames", p.PropertyNames)
	if p.Pattern != "" {
		r.pattern(p, p.Pattern)
	}
	for pattern, member := range r.named(p, "patternProperties", p.PatternProperties) {
		p.patterns = append(p.patterns, keyPattern{r.pattern(p, pattern), member})
	}
	return p
}

func present(parts []*part) []*part {
	return slices.DeleteFunc(parts, func(p *part) bool { return p == nil })
}

func (r *reader) one(in *part, keyword string, s *jsonschema.Schema) *part {
	if s == nil {
		return nil
	}
	return r.read(s, in.path+"/"+keyword, keyword)
}

func (r *reader) list(in *part, keyword string, schemas []*jsonschema.Schema) (parts []*part) {
	for i, s := range schemas {
		parts = append(parts, r.read(s, in.path+"/"+keyword+"/"+strconv.Itoa(i), keyword))
	}
	return parts
}

func (r *reader) named(in *part, keyword string, schemas map[string]*jsonschema.Schema) map[string]*part {
	parts := map[string]*part{}
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		parts[name] = r.read(schemas[name], in.path+"/"+keyword+"/"+pointerEscapes.Replace(name), keyword)
	}
	return parts
}

// checkKeywords refuses what the library would pass over in silence, or get wrong.
func (r *reader) checkKeywords(p *part) error {
	for _, name := range append([]string{cmp.Or(p.Type, "null")}, p.Types...) {
		if !slices.Contains(typeNames, name) {
			return fmt.Errorf("the type %s is none of %s", textutil.Quote(name), textutil.Join(typeNames))
		}
	}
	switch {
	case p.ID != "" || p.DynamicRef != "":
		return errors.New("$dynamicRef and an inner $id are not supported; use a $ref such as #/$defs/name")
	case p.MultipleOf != nil && (*p.MultipleOf < 1 || *p.MultipleOf != math.Trunc(*p.MultipleOf)):
		return errors.New("multipleOf must be a whole number above 0, since fractions cannot be checked exactly")
	case r.draft == draft2020 && (p.ItemsArray != nil || p.AdditionalItems != nil || p.DependencySchemas != nil || p.DependencyStrings != nil):
		return errors.New("a list in items, additionalItems and dependencies belong to draft 07, which $schema must then name")
	case r.draft == draft7 && (p.PrefixItems != nil || p.DependentSchemas != nil || p.DependentRequired != nil):
		return errors.New("prefixItems, dependentSchemas and dependentRequired are not in draft 07")
	}
	return nil
}

// pattern compiles a pattern of p, unless that would be too large.
func (r *reader) pattern(p *part, pattern string) *regexp.Regexp {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		r.fail(p, fmt.Errorf("a pattern is not in RE2's syntax (%w)", err))
		return nil
	}
	size := sizeOf(parsed)
	p.patternSize += size
	if r.patternSize += size; r.patternSize > maxPatternSize {
		r.fail(p, errors.New("its patterns repeat too much; use minLength and maxLength for lengths"))
		return nil
	}
	compiled, err := regexp.Compile(pattern)
	r.fail(p, err)
	return compiled
}

// sizeOf is about how many instructions a pattern compiles to.
func sizeOf(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += sizeOf(sub)
	}
	return size * max(1, re.Min, re.Max)
}

func (r *reader) followRef(p *part) error {
	if p.Ref == "" {
		return nil
	}
	fragment, local := strings.CutPrefix(p.Ref, "#")
	if !local {
		return fmt.Errorf("the $ref %s leads outside the schema, and nothing is fetched; copy that into $defs", textutil.Quote(p.Ref))
	}
	path, err := url.PathUnescape(fragment)
	if err != nil || r.byPath[path] == nil {
		return fmt.Errorf("the $ref %s is not the path of a part of the schema, such as #/$defs/name", textutil.Quote(p.Ref))
	}
	p.sameValue = append(p.sameValue, r.byPath[path])
	return nil
}

// expand counts the parts that apply to one value through p. A reference from a member or an item back to the top is no loop, since
// the result ends.
func (p *part) expand() error {
	if p.expansion < 0 {
		return errors.New("a $ref leads round in a loop")
	}
	if p.expansion > 0 {
		return nil
	}
	p.expansion = -1
	total := 1
	for _, next := range p.sameValue {
		if err := next.expand(); err != nil {
			return err
		}
		total += next.expansion
	}
	if total > maxExpansion {
		return fmt.Errorf("more than %d subschemas apply to one value", maxExpansion)
	}
	p.expansion = total
	return nil
}
