package transfer_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"os"
	"strings"
	"testing"

	"docket/board"
	"docket/board/transfer"
)

func zipWritten(t *testing.T, write func(*zip.Writer) error) string {
	t.Helper()
	var file strings.Builder
	w := zip.NewWriter(&file)
	if err := write(w); err != nil {
		t.Fatal(err)
	} else if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// swellingZip has entries that each unpack to so many MiB, and declare any size.
func swellingZip(t *testing.T, mebibytes int, declared uint64, names ...string) string {
	t.Helper()
	var block bytes.Buffer
	packer, _ := flate.NewWriter(&block, flate.BestCompression)
	if _, err := packer.Write(bytes.Repeat([]byte("x"), 1<<20)); err != nil || packer.Flush() != nil {
		t.Fatal("packing failed")
	}
	const lastBlock = "\x01\x00\x00\xff\xff"
	packed := append(bytes.Repeat(block.Bytes(), mebibytes), lastBlock...)
	return zipWritten(t, func(w *zip.Writer) error {
		for _, name := range names {
			entry, err := w.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, CompressedSize64: uint64(len(packed)), UncompressedSize64: declared})
			if err != nil {
				return err
			} else if _, err := entry.Write(packed); err != nil {
				return err
			}
		}
		return nil
	})
}

// meteredFile counts the bytes that are read, which shows how early a refusal came on a machine of any speed.
type meteredFile struct {
	*strings.Reader
	read int
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	m.read += len(p)
	return m.Reader.ReadAt(p, offset)
}

func TestZipThatUnpacksPastTheLimitIsRefusedEarly(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		code board.Code
		says string
	}{
		"one entry":        {swellingZip(t, 1024, 1<<30, "tasks/a.md"), board.TooLarge, "256 MiB, unpacked"},
		"entries together": {swellingZip(t, 200, 200<<20, "tasks/a.md", "tasks/b.md"), board.TooLarge, "256 MiB, unpacked"},
		"a workbook":       {swellingZip(t, 1024, 1<<30, "xl/workbook.xml"), board.TooLarge, "256 MiB, unpacked"},
		"a false size":     {swellingZip(t, 1024, 100, "tasks/a.md"), board.Invalid, "tasks/a.md cannot be read"},
		"a large one":      {swellingZip(t, 1024, 200<<20, "tasks/a.md"), board.Invalid, "tasks/a.md is larger than"},
	} {
		t.Run(name, func(t *testing.T) {
			file := &meteredFile{Reader: strings.NewReader(c.file)}
			_, err := transfer.Read(file, file.Size(), transfer.Options{})
			mustRefuse(t, err, c.code, c.says)
			if file.read > len(c.file)/20 {
				t.Errorf("read %d of its %d bytes", file.read, len(c.file))
			}
		})
	}
}

func TestZipGivesWhatItsFolderGives(t *testing.T) {
	folder := os.DirFS("testdata/backlogmd")
	file := zipWritten(t, func(w *zip.Writer) error { return w.AddFS(folder) })
	mustEqual(t, "project", read(t, file), readBacklog(t, folder))
	_, err := tryRead(file[:len(file)-30], transfer.Options{})
	mustRefuse(t, err, board.Invalid, "cut off or damaged")
}

func TestOtherZipIsRefusedWithItsCause(t *testing.T) {
	for says, header := range map[string]zip.FileHeader{
		"ODS":                      {Name: "META-INF/manifest.xml"},
		"password":                 {Name: "tasks/a.md", Flags: 1},
		"more than 64 deep":        {Name: strings.Repeat("a/", 1000) + "a.md"},
		"the exported file itself": {Name: "board.json"},
	} {
		_, err := tryRead(zipWritten(t, func(w *zip.Writer) error {
			_, err := w.CreateHeader(&header)
			return err
		}), transfer.Options{})
		mustRefuse(t, err, board.Invalid, says)
	}
}
