package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"docket/board"
	"docket/cmd/docket-bench/internal/seed"
)

var exportStalls = []stall{
	{"export 250 MiB of files", 200, exportFiles},
	{"import 250 MiB of files", 200, importFiles},
	{"four exports of 30,000 tasks", 200, exportFourTimes},
}

const exportPath = "/p/" + seed.Project + "/export"

// attachLargeFiles fills the first task with ten files of the largest size.
func (s *stage) attachLargeFiles(ctx context.Context) (size int64, err error) {
	b, err := board.Open(ctx, board.Options{Path: s.db.path})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	random := rand.NewChaCha8([32]byte{})
	for i := range 10 {
		f, _, err := b.Attach(ctx, board.Operator(), board.NewAttachment{
			Task: seed.Project + "-1", Name: fmt.Sprint(i, ".bin"), Content: io.LimitReader(random, int64(s.scaled(board.MaxAttachment-1024))),
		})
		if err != nil {
			return 0, err
		}
		size += f.Size
	}
	return size, nil
}

func exportFiles(ctx context.Context, s *stage) (func(context.Context) error, error) {
	size, err := s.attachLargeFiles(ctx)
	if err != nil {
		return nil, err
	}
	admin, err := s.signIn(ctx, seed.People[0].Email)
	return func(ctx context.Context) error {
		admin.site = s.url
		return admin.download(ctx, exportPath+".json", io.Discard, size)
	}, err
}

// importFiles previews and then imports. Other writes wait for an import, as the manual says, so only its memory counts.
func importFiles(ctx context.Context, s *stage) (func(context.Context) error, error) {
	size, err := s.attachLargeFiles(ctx)
	if err != nil {
		return nil, err
	}
	admin, err := s.signIn(ctx, seed.People[0].Email)
	if err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(s.partDir, "export.json"))
	if err != nil {
		return nil, err
	}
	err = errors.Join(admin.download(ctx, exportPath+".json", file, size), file.Close())
	return func(ctx context.Context) error {
		defer os.Remove(file.Name())
		admin.site = s.url
		if err := admin.importFile(ctx, file.Name(), "preview", "Who sees it"); err != nil {
			return err
		}
		return admin.importFile(ctx, file.Name(), "import", "Imported into")
	}, err
}

func exportFourTimes(ctx context.Context, s *stage) (func(context.Context) error, error) {
	tasks := max(s.scaled(30_000), seed.MinSize)
	if err := seed.Grow(ctx, s.db.path, s.Small, tasks); err != nil {
		return nil, err
	}
	admin, err := s.signIn(ctx, seed.People[0].Email)
	return func(ctx context.Context) error {
		admin.site = s.url
		g := newGroup(ctx)
		for _, extension := range []string{".json", ".csv", ".json", ".csv"} {
			g.start(func(ctx context.Context) error {
				const leastRow = 100
				return admin.download(ctx, exportPath+extension, io.Discard, int64(tasks)*leastRow)
			})
		}
		return g.wait()
	}, err
}

// download fetches an export, which must have at least so many bytes.
func (s session) download(ctx context.Context, path string, to io.Writer, least int64) error {
	request, err := s.request(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Docket-Proof", s.proof)
	response, err := s.send(request, http.StatusOK)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := decompressed(response)
	if err != nil {
		return err
	}
	size, err := io.Copy(to, body)
	if err == nil && size < least {
		return fmt.Errorf("%s has only %d bytes", path, size)
	}
	return err
}

// importFile sends the import form with one of its buttons, for a new project.
func (s session) importFile(ctx context.Context, path, button, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var start strings.Builder
	form := multipart.NewWriter(&start)
	err = errors.Join(form.WriteField("project", "COPY"), form.WriteField("act", button))
	if _, fileErr := form.CreateFormFile("file", "export.json"); err != nil || fileErr != nil {
		return errors.Join(err, fileErr)
	}
	end := "\r\n--" + form.Boundary() + "--\r\n"
	request, err := s.request(ctx, http.MethodPost, "/import", io.MultiReader(strings.NewReader(start.String()), file, strings.NewReader(end)))
	if err != nil {
		return err
	}
	request.Header.Del("Accept-Encoding")
	request.Header.Set("Docket-Proof", s.proof)
	request.Header.Set("Content-Type", form.FormDataContentType())
	response, err := s.send(request, http.StatusOK)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	if err == nil && !strings.Contains(string(page), want) {
		return fmt.Errorf("the page after %s lacks %q", button, want)
	}
	return err
}
