package spool_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"docket/board/spool"
)

func TestWhatIsWrittenIsReadBackFromAFileWithoutAName(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	var file spool.File
	defer file.Close()
	var want []byte
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 10, 300_000, 100_000, 200_000, 50} {
		part := make([]byte, size)
		_, _ = random.Read(part)
		if _, err := file.Write(part); err != nil {
			t.Fatal(err)
		}
		want = append(want, part...)
		got := make([]byte, len(want))
		if n, _ := file.ReadAt(got, 0); n != len(want) || !bytes.Equal(got, want) {
			t.Fatalf("after %d bytes, %d others were read", len(want), n)
		}
	}
	start := len(want) - 100 // on disk, and shortly before what is in memory
	if err := iotest.TestReader(file.From(int64(start)), want[start:]); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 && runtime.GOOS != "windows" {
		t.Errorf("a crash would leave %v", left)
	}
}

func TestAFailedWriteSaysWhatToDoAndIsNotForgotten(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	var file spool.File
	for _, size := range []int{1 << 20, 1} {
		if _, err := file.Write(make([]byte, size)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
			t.Errorf("writing %d bytes gave %v", size, err)
		}
	}
}
