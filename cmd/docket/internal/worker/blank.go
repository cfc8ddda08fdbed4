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

// pieceLength is the shortest part of a known token that is blanked. Ordinary text does not match one by chance.
const pieceLength = 8

// blanker hides tokens in a command's output. It holds every piece of the tokens that the worker knows,
// so that it also finds one that is half written, wrapped over lines or cut by truncation.
type blanker map[[pieceLength]byte]bool

func newBlanker(tokens ...string) blanker {
	b := blanker{}
	for _, token := range tokens {
		secret := token[strings.LastIndex(token, "_")+1:]
		for rest := []byte(secret); len(rest) >= pieceLength; rest = rest[1:] {
			b[[pieceLength]byte(rest)] = true
		}
	}
	return b
}

func isBase32(c byte) bool { return 'A' <= c && c <= 'Z' || '2' <= c && c <= '7' }

// blank puts an x for each byte that it hides, so that a file's layout is kept.
func (b blanker) blank(output []byte) []byte {
	blanked := bytes.Clone(output)
	hide := func(from, to int) { copy(blanked[from:], strings.Repeat("x", to-from)) }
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
	return blanked
}

func (b blanker) text(text string) string { return string(b.blank([]byte(text))) }

// copy blanks a file of any size in bounded memory.
func (b blanker) copy(to io.Writer, from io.Reader) error {
	const chunk, overlap = 64 << 10, 64 // the overlap is longer than any token
	file := bufio.NewReaderSize(from, chunk+overlap)
	var carried []byte // the previous chunk's overlap, as it was blanked there
	for {
		raw, err := file.Peek(chunk + overlap)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		blanked := b.blank(raw)
		for i, c := range carried {
			if c != raw[i] {
				blanked[i] = c
			}
		}
		if len(raw) < chunk+overlap {
			_, err := to.Write(blanked)
			return err
		}
		if _, err := to.Write(blanked[:chunk]); err != nil {
			return err
		}
		carried = blanked[chunk:]
		_, _ = file.Discard(chunk) // they were peeked
	}
}

// reader reads a file with its tokens blanked. Close it to stop early.
func (b blanker) reader(file io.Reader) io.ReadCloser {
	r, w := io.Pipe()
	go func() { w.CloseWithError(b.copy(w, file)) }()
	return r
}
