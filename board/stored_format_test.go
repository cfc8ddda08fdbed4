package board_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"
	"time"

	"docket/board"
)

// Each file of testdata/formats holds what the first release wrote for a type: with no field set, and with all of them.
// Never write those lines again. If this fails, restore the tag or the order of a field, or tag a new one omitzero.
func TestStoredJSONKeepsItsReleasedFormat(t *testing.T) {
	for file, typ := range map[string]reflect.Type{
		"handle-reply": reflect.TypeFor[board.HandleReply](),
		"create":       reflect.TypeFor[board.NewTask](),
		"update":       reflect.TypeFor[board.TaskChange](),
		"comment":      reflect.TypeFor[board.NewComment](),
		"ask":          reflect.TypeFor[board.NewQuestion](),
		"answer":       reflect.TypeFor[board.NewAnswer](),
		"claim":        reflect.TypeFor[board.NewClaim](),
		"finish":       reflect.TypeFor[board.Finish](),
		"permission":   reflect.TypeFor[board.NewPermission](),
	} {
		t.Run(file, func(t *testing.T) {
			same(t, untaggedFields(typ))
			lines := bytes.Split(bytes.TrimSpace(try(os.ReadFile("testdata/formats/"+file+".jsonl")).must(t)), []byte("\n"))
			equal(t, len(lines), 2)
			for _, released := range lines {
				value := reflect.New(typ).Interface()
				ok(t, json.Unmarshal(released, value))
				equal(t, string(try(json.Marshal(value)).must(t)), string(released))
			}
		})
	}
}

// untaggedFields lists the fields, at any depth, whose stored name would change with their Go name.
func untaggedFields(typ reflect.Type) (names []string) {
	switch kind := typ.Kind(); {
	case kind == reflect.Pointer, kind == reflect.Slice, kind == reflect.Map:
		return untaggedFields(typ.Elem())
	case kind != reflect.Struct, typ == reflect.TypeFor[time.Time]():
		return nil
	}
	for field := range typ.Fields() {
		tag := field.Tag.Get("json")
		if !field.IsExported() || tag == "-" {
			continue
		}
		if !field.Anonymous && (tag == "" || tag[0] == ',') {
			names = append(names, typ.Name()+"."+field.Name)
		}
		names = append(names, untaggedFields(field.Type)...)
	}
	return names
}
