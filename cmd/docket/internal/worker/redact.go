package worker

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
)

// anyToken matches a whole token of Docket's, or an OAuth secret, whoever it belongs to.
var anyToken = regexp.MustCompile(`dkt_(?:[a-z]+_)?[A-Z2-7]{26,}`)

// pieceLength is the shortest part of a known token that is redacted. Ordinary text does not match one by chance.
const pieceLength = 8

// redactor hides tokens in a command's output. It holds every piece of the tokens that the worker knows,
// so that it also finds one that is half written, wrapped over lines or cut by truncation.
type redactor map[[pieceLength]byte]bool

func newRedactor(tokens ...string) redactor {
	b := redactor{}
	for _, token := range tokens {
		secret := token[strings.LastIndex(token, "_")+1:]
		for rest := []byte(secret); len(rest) >= pieceLength; rest = rest[1:] {
			b[[pieceLength]byte(rest)] = true
		}
	}
	return b
}

func isBase32(c byte) bool { return 'A' <= c && c <= 'Z' || '2' <= c && c <= '7' }

// redact replaces each byte of a token with an x, so that a file keeps its length and layout.
func (b redactor) redact(output []byte) []byte {
	redacted := bytes.Clone(output)
	hide := func(from, to int) { copy(redacted[from:], strings.Repeat("x", to-from)) }
	for _, match := range anyToken.FindAllIndex(output, -1) {
		hide(match[0], match[1])
	}
	start := 0 // of the current run of bytes that a token could hold
	for i, c := range output {
		if !isBase32(c) {
			start = i + 1
		} else if from := i + 1 - pieceLength; from >= start && b[[pieceLength]byte(output[from:])] {
			hide(from, i+1)
		}
	}
	return redacted
}

func (b redactor) text(text string) string { return string(b.redact([]byte(text))) }

// copy redacts a file of any size in bounded memory.
func (b redactor) copy(to io.Writer, from io.Reader) error {
	const chunk, overlap = 64 << 10, 64 // the overlap is longer than any token
	file := bufio.NewReaderSize(from, chunk+overlap)
	var carried []byte // the previous chunk's overlap, as it was redacted there
	for {
		raw, err := file.Peek(chunk + overlap)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		redacted := b.redact(raw)
		for i, c := range carried {
			if c != raw[i] {
				redacted[i] = c
			}
		}
		if len(raw) < chunk+overlap {
			_, err := to.Write(redacted)
			return err
		}
		if _, err := to.Write(redacted[:chunk]); err != nil {
			return err
		}
		carried = redacted[chunk:]
		_, _ = file.Discard(chunk) // they were peeked
	}
}

// reader reads a file with its tokens redacted. Close it to stop early.
func (b redactor) reader(file io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	go func() { w.CloseWithError(b.copy(w, file)) }()
	return r
}
