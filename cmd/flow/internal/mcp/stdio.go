package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage has room for a plan file at its own limit, escaped as JSON.
	maxMessage = 64 << 20
	// edge is how much is kept of each end of a longer line, to find its id.
	edge = 256
)

// A stdio carries one message a line. The SDK's own transport ends the connection
// at the first line that is malformed or too long; this one answers it and goes on.
type stdio struct {
	in       io.Reader
	messages chan jsonrpc.Message
	closed   <-chan struct{}
	close    func()

	writing sync.Mutex
	out     io.Writer
}

// newStdio makes a transport that reads as closed once ctx ends, so that the SDK cancels the calls under way.
func newStdio(ctx context.Context, in io.Reader, out io.Writer) *stdio {
	ctx, cancel := context.WithCancel(ctx)
	return &stdio{in: in, out: out, messages: make(chan jsonrpc.Message), closed: ctx.Done(), close: cancel}
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) {
	go s.listen()
	return s, nil
}

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.close()
	return nil
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		s.send(data)
	}
	return err
}

// send takes a failed write to mean that the client has gone, which is no fault of the server's.
func (s *stdio) send(line []byte) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if _, err := s.out.Write(append(line, '\n')); err != nil {
		s.close()
	}
}

func (s *stdio) listen() {
	defer s.close()
	for lines := bufio.NewReaderSize(s.in, 64<<10); ; {
		line, tooLong, err := readLine(lines)
		if message := s.decode(line, tooLong); message != nil {
			select {
			case s.messages <- message:
			case <-s.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine returns a line, or only the two ends of one that is too long.
func readLine(lines *bufio.Reader) (line []byte, tooLong bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = lines.ReadSlice('\n')
		line = append(line, part...)
		if tooLong = tooLong || len(line) > maxMessage; tooLong {
			line = append(line[:edge], line[len(line)-edge:]...)
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), tooLong, err
}

// decode returns nil for a line that it has answered itself, or that is blank.
func (s *stdio) decode(line []byte, tooLong bool) jsonrpc.Message {
	switch {
	case tooLong:
		s.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than the limit of %d MiB; send the change as several drafts, or as a patch", maxMessage>>20))
	case len(line) == 0:
	case !json.Valid(line):
		s.refuse(line, jsonrpc.CodeParseError, "this line is not JSON; send one JSON-RPC message on each line")
	case line[0] != '{':
		s.refuse(line, jsonrpc.CodeInvalidRequest, "a message is one JSON object; batches are not supported")
	default:
		message, err := jsonrpc.DecodeMessage(line)
		if err == nil {
			return message
		}
		s.refuse(line, jsonrpc.CodeInvalidRequest, "this is not a JSON-RPC 2.0 message: "+cutText(err.Error(), edge))
	}
	return nil
}

// refuse answers under the request's id if that can be found, or else the client would wait for ever.
// Clients write the id before the parameters or after them.
func (s *stdio) refuse(line []byte, code int64, message string) {
	const id = `"id"\s*:\s*(-?\d+|"[^"\\]*")\s*`
	answer := map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: message}}
	found := regexp.MustCompile(`^\{[^{\[]*?` + id + `[,}]`).FindSubmatch(line[:min(len(line), edge)])
	if found == nil {
		found = regexp.MustCompile(id + `(?:,[^{}]*)?\}$`).FindSubmatch(line[max(len(line)-edge, 0):])
	}
	if found != nil && json.Valid(found[1]) {
		answer["id"] = json.RawMessage(found[1])
	}
	s.send(encode(answer))
}
