package resultschema_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"docket/board/resultschema"
)

const claims = `{"$id": "https://example.com/claims", "type": "object", "required": ["claims"], "additionalProperties": false,
	"properties": {"claims": {"type": "array", "items": {"$ref": "#/$defs/a%20claim"}}},
	"$defs": {"a claim": {"type": "object", "required": ["verdict"], "properties": {
		"verdict": {"enum": ["true", "false"]}, "score": {"type": "number", "maximum": 1}, "parts": {"items": {"$ref": "#/$defs/a%20claim"}}}}}}`

func check(t *testing.T, schema, result string) error {
	t.Helper()
	s, err := resultschema.Compile(schema)
	if err != nil {
		t.Fatal(err)
	}
	return s.Check(result, new(resultschema.Budget))
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || len(err.Error()) > 600) {
		t.Errorf("got %.700v, want %q", err, want)
	}
}

func TestARefusalNamesThePlaceInTheResult(t *testing.T) {
	t.Parallel()
	const good = `{"verdict": "true", "score": 0.5},`
	many := `{"claims": [` + strings.Repeat(good, 29_000)
	for _, c := range []struct{ schema, result, want string }{
		{claims, " {\"claims\": []}\n", ""},
		{claims, "nope, not json", "it is not JSON"},
		{claims, `{"claims": []} Done!`, "after top-level value, at byte 16"},
		{`{}`, " ", "it is empty"},
		{`{}`, "1e999", "too large"},
		{`{}`, strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested more than 64"},
		{claims, `[]`, "it must be of type object, not array"},
		{claims, `{}`, `it must have "claims"`},
		{claims, `{"claims": [], "x": 1}`, `it must not have "x"`},
		{claims, `{"claims": [` + good + good + `{"verdict": "maybe"}]}`, `/claims/2/verdict must be one of ["true","false"]`},
		{claims, `{"claims": [` + good + `{"verdict": "true", "parts": [` + good + `{}]}]}`, `/claims/1/parts/1 must have "verdict"`},
		{claims, `{"claims": [{"verdict": "true", "score": 2}]}`, `/claims/0/score must satisfy "maximum": 1`},
		{claims, many + `{"verdict": "false"}]}`, ""},
		{claims, many + `{"verdict": 1}]}`, "/claims/29000/verdict must be one of"},
		{`{"items": {"type": "integer"}}`, "[" + strings.Repeat("1,", 500_000) + "1]", ""},
		{`{"maxLength": 3}`, `"` + strings.Repeat("long", 9000) + `"`, `it must satisfy "maxLength": 3`},
		{`{"additionalProperties": {"type": "string"}}`, `{"a": "", "b/c": 1}`, "/b~1c must be of type string, not integer"},
		{`{"patternProperties": {"^x": {"const": 1}}}`, `{"a": 2, "x1": 1, "x2": 2}`, "/x2 must be 1"},
		{`{"prefixItems": [{"type": "string"}], "items": false}`, `["a", 1, 2]`, "/1 is not allowed"},
		{`{"items": {"if": {"required": ["a"]}, "then": {"properties": {"b": {"type": "null"}}}}}`, `[{"b": 1}, {"a": 1, "b": 1}]`, "/1/b must be of type null"},
		{`{"properties": {"a": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}`, `{"a": 1}`, `/a must satisfy "anyOf": [{"type":"string"},{"type":"null"}]`},
		{`{"properties": {"a": true}, "unevaluatedProperties": false}`, `{"a": 1, "b": 1}`, `it must satisfy "unevaluatedProperties": false`},
		{`{"dependentRequired": {"a": ["b", "c"]}}`, `{"a": 1}`, `it must have "b", "c"`},
		{`{"type": "array", "items": {"$ref": "#"}}`, `[[], [[], 1]]`, "/1/1 must be of type array"},
		{`{"$schema": "http://json-schema.org/draft-07/schema", "items": [true], "additionalItems": {"type": "null"}}`, `[1, null, 1]`, "/2 must be of type null"},
	} {
		says(t, check(t, c.schema, c.result), c.want)
	}
}

func TestABadSchemaIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	remote := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a schema was fetched") }))
	defer remote.Close()
	var doubling strings.Builder
	for i := range 60 {
		fmt.Fprintf(&doubling, `"%d": {"allOf": [{"$ref": "#/$defs/%d"}, {"$ref": "#/$defs/%[2]d"}]},`, i, i+1)
	}
	for _, c := range []struct{ schema, want string }{
		{`{"type": `, "not JSON"},
		{`null`, "must be a JSON object"},
		{`{"type": "str"}`, `the type "str" is none of`},
		{`{"properties": {"a": {"required": true}}}`, `"required" cannot be a JSON bool`},
		{`{"properties": {"a": null}}`, "at #/properties/a, null is not a schema"},
		{`{"$ref": "` + remote.URL + `"}`, "nothing is fetched"},
		{`{"$schema": "` + remote.URL + `"}`, "only the drafts 2020-12 and 07"},
		{`{"$ref": "#/not"}`, "not the path of a part"},
		{`{"$ref": "#"}`, "loop"},
		{`{"AllOf": [{"$REF": "#"}]}`, "loop"},
		{`{"$defs": {"a": {"not": {"$ref": "#/$defs/b"}}, "b": {"if": {"$ref": "#/$defs/a"}}}}`, "loop"},
		{`{"$dynamicAnchor": "a", "$dynamicRef": "#a"}`, "not supported"},
		{`{"$ref": "#/$defs/0", "$defs": {` + doubling.String() + `"60": true}}`, "more than 1000 subschemas"},
		{`{"pattern": "(?=a)"}`, "RE2"},
		{`{"pattern": "` + strings.Repeat("a{1000}", 100) + `"}`, "repeat too much"},
		{`{"multipleOf": 0.01}`, "whole number"},
		{`{"items": [true]}`, "draft 07"},
		{strings.Repeat(`{"not":`, 100) + `{}` + strings.Repeat(`}`, 100), "nested more than 64"},
		{`{"title": "` + strings.Repeat("a", resultschema.MaxSize) + `"}`, "16 KiB"},
	} {
		_, err := resultschema.Compile(c.schema)
		says(t, err, c.want)
	}
}

func TestACheckThatWouldTakeTooLongIsRefused(t *testing.T) {
	t.Parallel()
	const doubles = `{"items": {"allOf": [{"$ref": "#"}, {"$ref": "#"}]}}`
	says(t, check(t, doubles, "[[[1]]]"), "")
	says(t, check(t, doubles, strings.Repeat("[", 60)+strings.Repeat("]", 60)), "too long")
	long := `"` + strings.Repeat("a", 1_000_000) + `"`
	says(t, check(t, `{"pattern": "^a+$"}`, long), "")
	says(t, check(t, `{"pattern": "a{1000}b"}`, long), "too long")
	says(t, check(t, `{"anyOf": [`+strings.Repeat(`{"type": "null"},`, 500)+`true]}`, long), "too long")
}
