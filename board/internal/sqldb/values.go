package sqldb

import (
	"database/sql"
	"fmt"
	"reflect"
)

// values is a row from PostgreSQL. It scans by database/sql's rules, as SQLite's rows do. pgx's own are different.
type values []any

func (row values) Scan(dest ...any) error {
	if len(dest) != len(row) {
		return fmt.Errorf("a row of %d columns cannot be scanned into %d values", len(row), len(dest))
	}
	for i, src := range row {
		if err := assign(dest[i], src); err != nil {
			return fmt.Errorf("scanning column %d: %w", i, err)
		}
	}
	return nil
}

func assign(dest, src any) error {
	if scanner, ok := dest.(sql.Scanner); ok {
		return scanner.Scan(src)
	}
	to := reflect.ValueOf(dest).Elem()
	switch kind := to.Kind(); {
	case src == nil && (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Interface):
		to.SetZero()
		return nil
	case src == nil:
		return fmt.Errorf("NULL is not a %s", to.Type())
	case kind == reflect.Pointer:
		to.Set(reflect.New(to.Type().Elem()))
		return assign(to.Interface(), src)
	case kind == reflect.Bool:
		return convert(src, to.SetBool)
	case kind == reflect.String:
		return convert(src, to.SetString)
	case kind == reflect.Slice:
		return convert(src, to.SetBytes)
	case to.CanInt():
		return convert(src, to.SetInt)
	case to.CanUint():
		return convert(src, to.SetUint)
	case to.CanFloat():
		return convert(src, to.SetFloat)
	case reflect.TypeOf(src).AssignableTo(to.Type()):
		to.Set(reflect.ValueOf(src))
		return nil
	}
	return fmt.Errorf("a %T is not a %s", src, to.Type())
}

func convert[T any](src any, set func(T)) error {
	if v, ok := src.(T); ok {
		set(v)
		return nil
	}
	var converted sql.Null[T]
	err := converted.Scan(src)
	set(converted.V)
	return err
}
