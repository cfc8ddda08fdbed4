package api

import "docket/board/wire/args"

// Arguments holds the JSON Schemas of what a route reads.
type Arguments struct{ Query, Body *args.OpenAPISchema }

// Routes is every route, by its method and path.
func Routes() map[string]Arguments {
	all := map[string]Arguments{}
	for _, r := range routes {
		all[r.method+" "+r.path] = Arguments{r.query, r.body}
	}
	return all
}

// Document is the OpenAPI document as it is served.
var Document = buildDocument()
