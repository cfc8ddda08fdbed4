package mcpbridge

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/wire/record"
)

// These limit the images that a reply includes. A model's API refuses a larger one, and with it every later turn of the conversation.
const (
	maxImageSize = 3 << 20
	maxImageSide = 8000
)

var (
	errContent = &board.Error{Code: board.Invalid, Message: "Give the file's content as text or as base64: one of them, and not empty."}
	errBase64  = &board.Error{Code: board.Invalid, Message: "base64 could not be decoded. Send all of it, or give a text file as text."}
)

type attachFileArgs struct {
	Name    string `arg:"name,required"`
	Text    string `arg:"text,json"`
	Base64  string `arg:"base64" doc:"Instead of text; a file under 3 MiB"`
	Task    string `arg:"task"`
	ClaimID string `arg:"claim_id"`
}

var attachFile = newTool("attach_file", changesOnce, "Attach a file to a task. Do so before finish_task: its review and later steps get it.",
	func(ctx context.Context, c *call, a attachFileArgs) (*mcp.CallToolResult, error) {
		content, err := a.content()
		if err != nil {
			return nil, err
		}
		f, standing, err := c.board.Attach(ctx, c.actor, board.NewAttachment{Task: a.Task, ClaimID: a.ClaimID, Name: a.Name, Content: bytes.NewReader(content)})
		if err != nil {
			return nil, err
		}
		return c.replyWith(standing.Messages, func(m *record.Maker) record.Reply {
			return withCancelRequest(record.Reply{Attachment: m.Attachment(f)}, standing)
		}), nil
	})

// looseBase64 takes the URL alphabet too, and drops padding and white space.
var looseBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "", "\t", "")

func (a attachFileArgs) content() ([]byte, error) {
	switch {
	case (a.Text == "") == (a.Base64 == ""):
		return nil, errContent
	case a.Text != "":
		return []byte(a.Text), nil
	}
	encoded := a.Base64
	if _, data, isDataURL := strings.Cut(encoded, ";base64,"); isDataURL {
		encoded = data
	}
	content, err := base64.RawStdEncoding.DecodeString(looseBase64.Replace(encoded))
	if err != nil {
		return nil, errBase64
	}
	return content, nil
}

type readAttachmentArgs struct {
	Attachment string `arg:"attachment,required" doc:"Its id"`
	Cursor     string `arg:"cursor"`
}

var readAttachment = newTool("read_attachment", reads, "Read a task's file: text in pages, an image, or else its download address.",
	func(ctx context.Context, c *call, a readAttachmentArgs) (*mcp.CallToolResult, error) {
		f, err := c.board.OpenAttachment(ctx, c.actor, a.Attachment)
		switch {
		case err != nil:
			return nil, err
		case f.MediaType == board.PlainText:
			page, err := record.TextPage(c.site, f, a.Cursor)
			return resultOf(page), err
		case f.IsImage() && f.Size <= maxImageSize && max(f.Width, f.Height) <= maxImageSide:
			return c.imageReply(f)
		default:
			return c.fileReply(f, "This file cannot be shown in a reply. Download its url, with your token as Authorization: Bearer TOKEN."), nil
		}
	})

func (b *bridge) fileReply(f board.File, next string) *mcp.CallToolResult {
	return b.reply(func(m *record.Maker) record.Reply {
		return record.Reply{Next: next, Attachment: m.Attachment(f.Attachment)}
	})
}

func (b *bridge) imageReply(f board.File) (*mcp.CallToolResult, error) {
	data, err := io.ReadAll(f.Content)
	result := b.fileReply(f, "The image is in this reply. If you cannot see it, download its url with your bearer token.")
	result.Content = append(result.Content, &mcp.ImageContent{Data: data, MIMEType: string(f.MediaType)})
	return result, err
}
