package lsp

import (
	"bufio"
	"context"
	"io"
	"strconv"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// A stream reads on after a bad message, at which the library's own would end the connection.
type stream struct {
	jsonrpc2.Stream
	in     *bufio.Reader
	closed func()
}

func newStream(in io.Reader, out io.Writer, closed func()) *stream {
	writeOnly := struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(strings.NewReader("")), out}
	return &stream{Stream: jsonrpc2.NewHeaderStream(writeOnly), in: bufio.NewReader(in), closed: closed}
}

func (s *stream) Close() error {
	s.closed()
	return nil
}

func (s *stream) Read(ctx context.Context) (jsonrpc2.Message, int64, error) {
	for {
		body, err := s.body()
		if err != nil {
			s.closed()
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, int64(len(body)), nil
		}
		refusal := jsonrpc2.Errorf(jsonrpc2.ParseError, "this is not one JSON-RPC message: %v", err)
		if _, err := s.Write(ctx, jsonrpc2.NewResponse(jsonrpc2.ID{}, nil, refusal)); err != nil {
			return nil, 0, err
		}
	}
}

// body skips whatever precedes the next header that gives a likely length.
func (s *stream) body() ([]byte, error) {
	const longest = 1 << 28
	for length := 0; ; {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if _, value, found := strings.Cut(strings.ToLower(line), "content-length:"); found {
			length, _ = strconv.Atoi(strings.TrimSpace(value))
		} else if strings.TrimSpace(line) == "" && length > 0 && length <= longest {
			body := make([]byte, length)
			_, err := io.ReadFull(s.in, body)
			return body, err
		}
	}
}

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
