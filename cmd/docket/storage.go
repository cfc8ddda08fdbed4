package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"docket/board"
)

// storage is the flag of every command that opens the database.
type storage struct {
	DB string `name:"db" placeholder:"FILE|URL" help:"The database: a SQLite file or a postgres:// address. The default is docket/docket.db in your data folder."`
}

func (s storage) path() (string, error) {
	if (strings.Contains(s.DB, "://") || strings.Contains(s.DB, "password=") || strings.HasPrefix(s.DB, "postgres:")) && !board.IsPostgres(s.DB) {
		return "", errors.New("--db takes the path of a SQLite file or a postgres:// address")
	}
	if s.DB != "" {
		return s.DB, nil
	}
	folder, err := dataFolder()
	if err != nil {
		return "", errors.New("this user has no home folder for the database: give --db a file")
	}
	return filepath.Join(folder, "docket", "docket.db"), nil
}

func dataFolder() (string, error) {
	if folder := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(folder) {
		return folder, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir() // these keep data and settings together
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

var errNoDatabase = errors.New("there is no database")

// existing returns the database's path, or an error if there is no database. Opening it would create an empty one.
func (s storage) existing(ctx context.Context) (string, error) {
	path, err := s.path()
	if err == nil && !board.Exists(ctx, path) {
		return "", fmt.Errorf("%w at %s: name it with --db", errNoDatabase, board.Describe(path))
	}
	return path, err
}

func (s storage) withExisting(ctx context.Context, do func(*board.Board) error) error {
	if _, err := s.existing(ctx); err != nil {
		return err
	}
	return s.with(ctx, do)
}

// with opens the board, calls do, and closes it. A server may have the same database open.
func (s storage) with(ctx context.Context, do func(*board.Board) error) error {
	path, err := s.path()
	if err != nil {
		return err
	}
	b, err := board.Open(ctx, board.Options{Path: path})
	if err != nil {
		return err
	}
	defer b.Close()
	return do(b)
}
