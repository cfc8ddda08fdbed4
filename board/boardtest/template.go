package boardtest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"docket/board/internal/sqldb"
	"docket/migrations"
)

var template struct {
	once sync.Once
	name string
	err  error
}

// migratedTemplate names a database that has Docket's tables, since cloning one is quicker than running the migrations.
// It stays on the server, for every package and later run that has the same migrations.
func migratedTemplate(t testing.TB) string {
	t.Helper()
	address := server(t)
	template.once.Do(func() {
		if template.name, template.err = templateName(); template.err == nil {
			template.err = makeTemplate(context.WithoutCancel(t.Context()), address, template.name)
		}
	})
	if template.err != nil {
		t.Fatalf("boardtest: %v", template.err)
	}
	return template.name
}

func templateName() (string, error) {
	files, err := fs.Glob(migrations.Files, "postgres/*.sql")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, file := range files {
		script, err := fs.ReadFile(migrations.Files, file)
		if err != nil {
			return "", err
		}
		hash.Write(script)
	}
	return fmt.Sprintf("docket_template_%x", hash.Sum(nil)[:8]), nil
}

// makeTemplate gives the database its name last, so that one which is half made is never cloned.
func makeTemplate(ctx context.Context, server, name string) error {
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// Other packages' tests start at the same time.
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(hashtext($1))`, name); err != nil {
		return err
	}
	var made bool
	if err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_database WHERE datname = $1)`, name).Scan(&made); err != nil || made {
		return err
	}
	draft := name + "_draft"
	if _, err := conn.Exec(ctx, `DROP DATABASE IF EXISTS `+draft); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, `CREATE DATABASE `+draft+` ENCODING 'UTF8' TEMPLATE template0`); err != nil {
		return err
	}
	address, err := addressOf(server, draft)
	if err != nil {
		return err
	}
	db, err := sqldb.Open(ctx, address, migrations.Files)
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, `ALTER DATABASE `+draft+` RENAME TO `+name)
	return err
}
