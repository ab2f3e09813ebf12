// Package modeltest is a model's server for tests. It listens on loopback, answers
// as each API's documentation says, and can be told to misbehave.
package modeltest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// A Server answers the endpoints that it has been given, and any other with 404.
type Server struct {
	URL string

	server   *httptest.Server
	mu       sync.Mutex
	replies  map[string][]Reply
	requests []Request
}

// A Request is what a Server was sent.
type Request struct {
	Endpoint string // such as "POST /api/chat"
	Header   http.Header
	Body     string
}

// A Reply answers one request.
type Reply func(w http.ResponseWriter, r *http.Request, body string)

// Start starts a server, which the caller closes.
func Start() *Server {
	s := &Server{replies: map[string][]Reply{}}
	s.server = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.server.URL
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// On gives an endpoint its replies, in order. The last is repeated.
func (s *Server) On(endpoint string, replies ...Reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.replies[endpoint] = replies
}

// Requests lists what was sent to an endpoint, or to any if that is "".
func (s *Server) Requests(endpoint string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return endpoint != "" && r.Endpoint != endpoint })
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	endpoint := r.Method + " " + r.URL.Path
	reply := Status(http.StatusNotFound, "404 page not found")
	s.mu.Lock()
	s.requests = append(s.requests, Request{endpoint, r.Header, string(body)})
	if replies := s.replies[endpoint]; len(replies) > 0 {
		reply, s.replies[endpoint] = replies[0], replies[min(1, len(replies)-1):]
	}
	s.mu.Unlock()
	reply(w, r, string(body))
}

// Status replies with a status, a body, and headers as pairs of name and value.
func Status(code int, body string, header ...string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ string) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

// OK replies with a success, and sends each piece at once.
func OK(pieces ...string) Reply {
	return func(w http.ResponseWriter, _ *http.Request, _ string) {
		for _, piece := range pieces {
			_, _ = io.WriteString(w, piece)
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// Dropped sends the pieces and then breaks the connection.
func Dropped(pieces ...string) Reply {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		OK(pieces...)(w, r, body)
		panic(http.ErrAbortHandler)
	}
}

// Stalled sends the pieces and then nothing, until the client leaves.
func Stalled(pieces ...string) Reply {
	return func(w http.ResponseWriter, r *http.Request, body string) {
		OK(pieces...)(w, r, body)
		<-r.Context().Done()
	}
}

// A Dialect is how one API streams.
type Dialect struct {
	API  string
	Chat string // the endpoint

	start, text, end string
	// Stop is the API's word for an answer that is whole.
	Stop string
}

// Dialects are the three APIs. Each reports 11 tokens of prompt and 7 of answer.
var Dialects = []Dialect{
	{
		API: "ollama", Chat: "POST /api/chat", Stop: "stop",
		start: `{"model":"m","message":{"role":"assistant","content":"","thinking":"hm"},"done":false}` + "\n",
		text:  `{"model":"m","message":{"role":"assistant","content":%s},"done":false}` + "\n",
		end:   `{"model":"m","message":{"role":"assistant","content":""},"done":true,"done_reason":%q,"prompt_eval_count":11,"eval_count":7}` + "\n",
	},
	{
		API: "openai", Chat: "POST /v1/chat/completions", Stop: "stop",
		start: ": keep-alive\n\n" + data(`{"choices":[{"index":0,"delta":{"role":"assistant","content":null,"reasoning_content":"hm"},"finish_reason":null}],"usage":null}`),
		text:  data(`{"choices":[{"index":0,"delta":{"content":%s},"finish_reason":null}],"usage":null}`),
		end: data(`{"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`) +
			data(`{"choices":[],"usage":{"prompt_tokens":11,"completion_tokens":7}}`) + data("[DONE]"),
	},
	{
		API: "anthropic", Chat: "POST /v1/messages", Stop: "end_turn",
		start: Event("message_start", `"message":{"content":[],"stop_reason":null,"usage":{"input_tokens":6,"cache_read_input_tokens":5,"output_tokens":1}}`) +
			Event("content_block_start", `"index":0,"content_block":{"type":"thinking","thinking":""}`) +
			Event("content_block_delta", `"index":0,"delta":{"type":"thinking_delta","thinking":"hm"}`) +
			Event("content_block_stop", `"index":0`) + Event("ping", `"n":1`) + Event("not_invented_yet", `"delta":[1]`) +
			Event("content_block_start", `"index":1,"content_block":{"type":"text","text":""}`),
		text: Event("content_block_delta", `"index":1,"delta":{"type":"text_delta","text":%s}`),
		end: Event("content_block_stop", `"index":1`) +
			Event("message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":7}`) + data(`{"type":"message_stop"}`),
	},
}

func data(line string) string { return "data: " + line + "\n\n" }

// Event is one of Anthropic's events.
func Event(name, fields string) string {
	return "event: " + name + "\n" + data(`{"type":"`+name+`",`+fields+`}`)
}

// Start is what comes before an answer's text.
func (d Dialect) Start() string { return d.start }

// Text is a piece of an answer.
func (d Dialect) Text(piece string) string {
	quoted, _ := json.Marshal(piece)
	return fmt.Sprintf(d.text, quoted)
}

// End is what follows the text.
func (d Dialect) End(reason string) string { return fmt.Sprintf(d.end, reason) }

// Fault is the body of an error of a type.
func (d Dialect) Fault(kind, message string) string {
	if d.API == "ollama" {
		return fmt.Sprintf(`{"error":%q}`, message)
	}
	return fmt.Sprintf(`{"type":"error","error":{"type":%q,"message":%q}}`, kind, message)
}

// FaultEvent is an error in the middle of a stream.
func (d Dialect) FaultEvent(kind, message string) string {
	if d.API == "ollama" {
		return d.Fault(kind, message) + "\n"
	}
	return data(d.Fault(kind, message))
}

// Says streams a text in pieces of a few characters, which split its words.
func (d Dialect) Says(text, reason string) Reply {
	pieces := []string{d.Start()}
	for piece := range slices.Chunk([]rune(text), 7) {
		pieces = append(pieces, d.Text(string(piece)))
	}
	return OK(append(pieces, d.End(reason))...)
}

// Serve makes s a server of a model called "m" with a context of a size. Where the
// API has a counter, it counts a token for every two bytes of the request.
func (d Dialect) Serve(s *Server, context int, chat ...Reply) {
	s.On(d.Chat, chat...)
	switch d.API {
	case "ollama":
		s.On("POST /api/show", OK(fmt.Sprintf(`{"model_info":{"general.architecture":"toy","toy.context_length":%d}}`, context)))
	case "openai":
		s.On("GET /v1/models", OK(fmt.Sprintf(`{"data":[{"id":"m","owned_by":"vllm","max_model_len":%d}]}`, context)))
		s.On("POST /tokenize", func(w http.ResponseWriter, r *http.Request, body string) {
			OK(`{"tokens":[`+strings.Repeat("1,", len(body)/2-1)+`1]}`)(w, r, body)
		})
	case "anthropic":
		s.On("GET /v1/models/m", OK(fmt.Sprintf(`{"id":"m","max_input_tokens":%d,"max_tokens":900}`, context)))
		s.On("POST /v1/messages/count_tokens", func(w http.ResponseWriter, r *http.Request, body string) {
			OK(fmt.Sprintf(`{"input_tokens":%d}`, len(body)/2))(w, r, body)
		})
	}
}
