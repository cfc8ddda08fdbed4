package api_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"docket/board"
	"docket/board/form"
	"docket/board/wire/args"
	"docket/board/wire/record"
	"docket/web/api"
)

// strictDocument refuses a field that it does not describe. The served one does not, so that a later release can add some.
var strictDocument = sync.OnceValue(func() *openapi3.T {
	doc, err := openapi3.NewLoader().LoadFromData(api.Document)
	if err != nil {
		panic(err)
	}
	for _, s := range doc.Components.Schemas {
		if len(s.Value.Properties) > 0 {
			s.Value.AdditionalProperties.Has = new(false)
		}
	}
	return doc
})

var documentedRoutes = sync.OnceValues(func() (routers.Router, error) { return legacy.NewRouter(strictDocument()) })

func checkAgainstDocument(request *http.Request, r reply) error {
	router, err := documentedRoutes()
	if err != nil {
		return err
	}
	// The document's server is a path, with no host.
	bare, err := http.NewRequestWithContext(context.Background(), request.Method, request.URL.EscapedPath(), nil)
	if err != nil {
		return err
	}
	route, _, err := router.FindRoute(bare)
	switch {
	case request.Method == http.MethodHead:
		return nil
	case err != nil && (r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed):
		return nil
	case err != nil:
		return err
	case r.status < http.StatusBadRequest && route.Operation.Responses.Status(r.status) == nil:
		return fmt.Errorf("it has no status %d", r.status)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: bare, Route: route},
		Status:                 r.status, Header: r.header, Body: io.NopCloser(strings.NewReader(r.body)),
	})
}

func operations() map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for path, item := range strictDocument().Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = operation
		}
	}
	return all
}

func sameKeys[A, B any](t *testing.T, aName string, a map[string]A, bName string, b map[string]B) {
	t.Helper()
	for key := range a {
		if _, ok := b[key]; !ok {
			t.Errorf("%s is in %s, but not in %s", key, aName, bName)
		}
	}
	for key := range b {
		if _, ok := a[key]; !ok {
			t.Errorf("%s is in %s, but not in %s", key, bName, aName)
		}
	}
}

func TestTheServedDocumentIsValidOpenAPI31(t *testing.T) {
	w := newWorld(t)
	served := w.stranger().get("/openapi.json").is(http.StatusOK).has("openapi", "3.1.0")
	doc, err := openapi3.NewLoader().LoadFromData([]byte(served.body))
	w.ok(err)
	w.ok(doc.Validate(t.Context()))
}

func TestTheDocumentHasEveryRouteAndNoOther(t *testing.T) {
	sameKeys(t, "the routes", api.Routes(), "openapi.json", operations())
}

func TestTheManualHasEveryRoute(t *testing.T) {
	const manual = "../../docs/reference/api.md"
	text, err := os.ReadFile(manual)
	if err != nil {
		t.Fatal(err)
	}
	for route := range api.Routes() {
		if route != "GET /openapi.json" && !strings.Contains(string(text), "`"+route+"`") {
			t.Errorf("%s lacks %s", manual, route)
		}
	}
}

func TestTheDocumentHasTheArgumentsThatEachRouteReads(t *testing.T) {
	routes := api.Routes()
	for route, operation := range operations() {
		query, body := openapi3.NewObjectSchema(), openapi3.NewObjectSchema()
		for _, p := range operation.Parameters {
			if p.Value.In != openapi3.ParameterInQuery {
				continue
			}
			if query.Properties[p.Value.Name] = p.Value.Schema; p.Value.Required {
				query.Required = append(query.Required, p.Value.Name)
			}
		}
		if b := operation.RequestBody; b != nil && b.Value.Content["application/json"] != nil {
			body = b.Value.Content["application/json"].Schema.Value
		}
		sameShape(t, route+" query", schemaOf(t, routes[route].Query), query)
		sameShape(t, route+" body", schemaOf(t, routes[route].Body), body)
	}
}

func schemaOf(t *testing.T, schema *args.OpenAPISchema) *openapi3.Schema {
	s := openapi3.NewObjectSchema()
	if schema == nil {
		return s
	}
	text, err := json.Marshal(schema)
	if err == nil {
		err = json.Unmarshal(text, s)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func resolved(r *openapi3.SchemaRef) *openapi3.Schema {
	if r.Value != nil {
		return r.Value
	}
	return strictDocument().Components.Schemas[strings.TrimPrefix(r.Ref, "#/components/schemas/")].Value
}

func sameShape(t *testing.T, path string, read, documented *openapi3.Schema) {
	if documented == strictDocument().Components.Schemas["Value"].Value {
		return // the reader's plain schemas have no word for several types
	}
	outline := func(s *openapi3.Schema) string {
		return fmt.Sprint(s.Type.Slice(), " of ", s.Enum, " with ", slices.Sorted(maps.Keys(s.Properties)), " needing ", s.Required)
	}
	if outline(read) != outline(documented) {
		t.Errorf("%s is read as %s, but documented as %s", path, outline(read), outline(documented))
		return
	}
	if read.Items != nil {
		sameShape(t, path+"[]", resolved(read.Items), documented.Items.Value)
	}
	for name, property := range read.Properties {
		sameShape(t, path+"."+name, resolved(property), documented.Properties[name].Value)
	}
}

// Replies show only the fields that are set, so a rare one could otherwise go undescribed.
func TestTheDocumentHasEveryFieldOfEachRecord(t *testing.T) {
	for _, r := range []reflect.Type{
		reflect.TypeFor[record.Task](), reflect.TypeFor[record.Row](), reflect.TypeFor[record.Relative](), reflect.TypeFor[record.Attempt](),
		reflect.TypeFor[board.ChecklistItem](), reflect.TypeFor[record.Claim](), reflect.TypeFor[record.Question](), reflect.TypeFor[record.Answer](),
		reflect.TypeFor[form.Field](), reflect.TypeFor[record.Comment](), reflect.TypeFor[record.Attachment](), reflect.TypeFor[record.Event](),
		reflect.TypeFor[record.Project](), reflect.TypeFor[record.Column](), reflect.TypeFor[record.Person](), reflect.TypeFor[record.You](),
		reflect.TypeFor[record.Stuck](), reflect.TypeFor[record.Changes](), reflect.TypeFor[record.ChangedTask](),
		reflect.TypeFor[record.Template](), reflect.TypeFor[record.View](),
	} {
		for _, f := range reflect.VisibleFields(r) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			// Only get_task's part of that name sets a task's history.
			if f.IsExported() && !f.Anonymous && name != "history" && strictDocument().Components.Schemas[r.Name()].Value.Properties[name] == nil {
				t.Errorf("openapi.json lacks %s.%s", r.Name(), name)
			}
		}
	}
}

func TestAReplyThatStraysFromTheDocumentIsNoticed(t *testing.T) {
	w := newWorld(t)
	good := w.bot.post("/tasks", `{"title": "Ship"}`).is(http.StatusAccepted)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, root+"/tasks", nil)
	w.ok(err)
	w.ok(checkAgainstDocument(request, good))
	for name, spoil := range map[string]func(*reply){
		"a new field":      func(r *reply) { r.body = strings.Replace(r.body, `"title"`, `"colour":"red","title"`, 1) },
		"a missing field":  func(r *reply) { r.body = strings.Replace(r.body, `"title":"Ship",`, "", 1) },
		"a wrong type":     func(r *reply) { r.body = strings.Replace(r.body, `"version":1`, `"version":"1"`, 1) },
		"a new status":     func(r *reply) { r.body = strings.Replace(r.body, `"working"`, `"resting"`, 1) },
		"a missing header": func(r *reply) { r.header = http.Header{"Content-Type": {"application/json"}} },
		"another code":     func(r *reply) { r.status = http.StatusCreated },
	} {
		spoilt := good
		if spoil(&spoilt); checkAgainstDocument(request, spoilt) == nil {
			t.Errorf("%s passed", name)
		}
	}
}
