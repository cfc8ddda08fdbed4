package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"docket/cmd/docket-bench/internal/seed"
)

// seeded gives the path of a database of that size, and seeds it if it is missing.
func (b *bench) seeded(ctx context.Context, size seed.Size) (string, error) {
	path := filepath.Join(b.Data, fmt.Sprintf("tasks-%d.db", size))
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	// The file is renamed once it is complete, so that a later run never uses one that is half seeded.
	folder, err := os.MkdirTemp(b.Data, "seeding-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	draft := filepath.Join(folder, "docket.db")
	err = seed.Write(ctx, draft, size, func(done int) { b.logf("seeded %s of %s tasks", count(done), count(size)) })
	if err != nil {
		return "", fmt.Errorf("seeding: %w", err)
	}
	return path, os.Rename(draft, path)
}

// database is a copy of a seeded one, which one part may change.
type database struct {
	// path is a file's, or a postgres:// address.
	path string
	size seed.Size
}

// copyOf copies a seeded database into the part's folder, which is removed when the part ends.
func (b *bench) copyOf(ctx context.Context, size seed.Size) (database, error) {
	original, err := b.seeded(ctx, size)
	if err != nil {
		return database{}, err
	}
	if log, err := os.Stat(original + "-wal"); err == nil && log.Size() > 0 {
		return database{}, fmt.Errorf("%s is in use or was not closed, so a copy would lack its latest changes", original)
	}
	from, err := os.Open(original)
	if err != nil {
		return database{}, err
	}
	defer from.Close()
	to, err := os.CreateTemp(b.partDir, "*.db")
	if err != nil {
		return database{}, err
	}
	_, err = io.Copy(to, from)
	// Without the sync, the disk would still be busy with the copy while it is measured.
	return database{to.Name(), size}, errors.Join(err, to.Sync(), to.Close())
}
