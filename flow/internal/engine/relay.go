package engine

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"syscall"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/relay"
)

// A command in a run's sandbox can read the plan, and cannot write it. Its engine sends each change to the run.

// relayable are the calls that a run makes for such a command. None may start a command, or write any file but the plan's.
func (e *Engine) relayable() map[string]any {
	return map[string]any{
		"tick": e.Tick, "note": e.Note, "ask": e.Ask, "retract": e.Retract, "restore": e.Restore,
		"add": e.Add, "set": e.Set, "rename": e.Rename, "remove": e.Remove,
		"propose": e.Propose, "rebase": e.Rebase, "discard": e.Discard, "reply": e.Reply, "commit": e.Commit,
	}
}

// A relayRequest does not say who asks: the run knows whose folder it came through.
type relayRequest[Argument any] struct {
	Call      string
	Arguments []Argument
}

type relayReply[Result any] struct {
	Result Result
	Error  *fault.Error
	Kind   fault.Kind
}

// relayed has the run make a call.
func relayed[Result any](ctx context.Context, e *Engine, call string, arguments ...any) (*Result, error) {
	var reply relayReply[*Result]
	data, err := json.Marshal(relayRequest[any]{call, arguments})
	if err == nil {
		data, err = relay.Send(ctx, e.relay, data)
	}
	if err == nil {
		err = json.Unmarshal(data, &reply)
	}
	if err == nil && reply.Error != nil {
		reply.Error.Kind, err = reply.Kind, reply.Error
	}
	return reply.Result, fault.Wrap(err)
}

// AnswerRelayed makes a call that came from a sandbox, as this engine's actor.
func (e *Engine) AnswerRelayed(ctx context.Context, request []byte) []byte {
	result, err := e.callRelayed(ctx, request)
	reply := relayReply[any]{Result: result, Error: fault.As(err)}
	if err != nil {
		reply.Kind = reply.Error.Kind
	}
	data, _ := json.Marshal(reply) // every result is made to be JSON
	return data
}

func (e *Engine) callRelayed(ctx context.Context, data []byte) (any, error) {
	var request relayRequest[json.RawMessage]
	if err := json.Unmarshal(data, &request); err != nil {
		return nil, err
	}
	method := reflect.ValueOf(e.relayable()[request.Call])
	if !method.IsValid() || method.Type().NumIn() != 1+len(request.Arguments) {
		return nil, sandboxed()
	}
	arguments := []reflect.Value{reflect.ValueOf(ctx)}
	for _, text := range request.Arguments {
		argument := reflect.New(method.Type().In(len(arguments)))
		if err := json.Unmarshal(text, argument.Interface()); err != nil {
			return nil, errors.Join(errors.New("the run is another version of flow"), err)
		}
		arguments = append(arguments, argument.Elem())
	}
	call := method.Call
	if method.Type().IsVariadic() {
		call = method.CallSlice
	}
	results := call(arguments)
	err, _ := results[1].Interface().(error)
	return results[0].Interface(), err
}

// mustWrite refuses, in a sandbox, what the run does not do for its commands.
func (e scope) mustWrite() error {
	if e.relay == "" {
		return nil
	}
	return sandboxed()
}

func sandboxed() error {
	return fault.Because(fault.New(fault.NotAllowed, fault.Sandboxed, "you can read the plan, tick boxes, note, ask and propose; the run claims, checks, reviews and finishes the step",
		"this is not allowed in a run's sandbox"), syscall.EROFS)
}
